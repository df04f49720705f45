"""What the model says of each token. `training/data/README.md` explains the labels."""

TOPICS = "name language home work need style like fact project event term correction fix".split()
NARROW_TOPICS = {"name", "language", "home", "work", "need", "style"}  # each is about one thing
REQUESTS = {
    "forget": "facts",
    "forget-last": "last",
    "forget-thread": "thread",
    "forget-all": "all",
}
ROLES = ["none", *TOPICS, *REQUESTS, "keep", "play", "earnest"]
SENSITIVE = ["", "health", "religion", "sexuality", "politics"]
FLAGS = ["begins", "changes", "requested", "answers"]

# Where each group stands in the model's output.
ROLE_COLUMNS = slice(0, len(ROLES))
SENSITIVE_COLUMNS = slice(len(ROLES), len(ROLES) + len(SENSITIVE))
FLAG_COLUMNS = slice(SENSITIVE_COLUMNS.stop, SENSITIVE_COLUMNS.stop + len(FLAGS))
TOPIC_COLUMNS = slice(1, 1 + len(TOPICS))
REQUEST_COLUMNS = slice(TOPIC_COLUMNS.stop, TOPIC_COLUMNS.stop + len(REQUESTS))

# What the model can be asked of two texts, and how many answers each question has.
QUESTIONS = {"relation": 3, "meant": 2, "option": 2, "value": 2, "truth": 3}
TRUTHS = (None, "yes", "no")
