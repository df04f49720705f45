"""The demo's users and what they say. All of them are fictional."""

from typing import Any, NamedTuple


class Person(NamedTuple):
    agent: str
    user: str
    channel: str = "api"
    subscriber: str | None = None


class Turn(NamedTuple):
    days_ago: int
    person: Person
    said: str
    reply: str
    stage: str = ""  # where the agent then puts them
    goal: str = ""  # which it then marks as reached


MIRA = Person("support", "mira@example.com", "email")
TOMAS = Person("support", "+12025550143", "whatsapp")
YUKI = Person("support", "U0DEMO7", "slack")
OMAR = Person("support", "customer-1042")
LENA = Person("support", "550012345", "telegram")
PRIYA = Person("support", "customer-1187")
RENTALS = Person("support", "harbour-rentals", "web", "harbour-rentals")
RENTER = Person("support", "browser-41", "widget", "harbour-rentals")
NOOR = Person("sales", "noor@example.org", "email")
FELIX = Person("sales", "lead-311")
GRETA = Person("sales", "+12025550178", "whatsapp")
SAM = Person("workshop", "U0DEMO2", "slack")
INES = Person("workshop", "U0DEMO5", "slack")

# fmt: off
TURNS = [
    Turn(29, MIRA, "Hi, my name is Mira. I have a Swift 3 e-bike.",
         "Welcome, Mira! How can I help with your Swift 3?", "new", "Identify the product"),
    Turn(28, TOMAS, "I'm Tomas and I work as a courier. I have a Hauler Cargo bike.",
         "Good to meet you, Tomas. The Hauler is built for that.", "new", "Identify the product"),
    Turn(27, MIRA, "I live in Lisbon.", "Our Lisbon workshop is open six days a week."),
    Turn(26, NOOR, "My name is Noor. I work at Example Couriers.",
         "Hello Noor. What would your riders need?", "lead"),
    Turn(25, MIRA, "I prefer short answers. Always give distances in kilometres.", "Understood."),
    Turn(24, SAM, "I'm Sam, I work as a mechanic. I prefer step-by-step instructions.",
         "I will number the steps."),
    Turn(23, YUKI, "My name is Yuki. I live in Osaka. I use an iPhone 15.",
         "Thanks, Yuki. The Larkspur app runs well on it.", "diagnosing"),
    Turn(21, MIRA, "I have a Pixel 8. Why does the app keep losing my bike?",
         "Battery saving can cut Bluetooth. Please exempt the app from it.", "diagnosing"),
    Turn(19, MIRA, "My sister Joana has a Hauler Cargo bike. I ride with Joana every Saturday.",
         "Then the two of you can share a charger."),
    Turn(20, OMAR, "I'm Omar. I have two kids and I live in Leeds.",
         "The Hauler takes two child seats, if that is of interest.", "new"),
    Turn(19, RENTALS, "I run a bike rental shop. Remember that our invoices go out monthly.",
         "Noted: one invoice a month.", "waiting"),
    Turn(18, SAM, '"Green tag" means a bike that is ready for pickup.', "Green tag, got it."),
    Turn(17, FELIX, "I'm Felix and I work at Sample Hotels. I prefer email over phone calls.",
         "I will write rather than call.", "qualified", "Understand the need"),
    Turn(16, TOMAS, "Please always answer in Spanish. I live in Valencia.",
         "Por supuesto, Tomas.", "resolved", "Confirm the fix"),
    Turn(15, RENTER, "I live in Bergen. Can I rent a bike for a week?", "Yes, from any Monday."),
    Turn(14, MIRA, "Remember that my frame size is 54 cm. I work as a nurse.",
         "Saved: a 54 cm frame.", "waiting", "Find the cause"),
    Turn(13, NOOR, "Remember that we need twelve cargo bikes. I prefer morning meetings.",
         "Twelve Haulers. Shall we book a test ride?", "demo", "Book a demo"),
    Turn(12, LENA, "My name is Lena. I have a Gravel One bike. I live in Graz.",
         "A fine choice for the hills, Lena.", "diagnosing", "Identify the product"),
    Turn(11, INES, "I'm Ines and I work as a wheel builder. Always give torque in newton metres.",
         "Newton metres it is."),
    Turn(10, YUKI, "I have a Swift 3 e-bike. I prefer detailed explanations.",
         "Then here is the long version.", "escalated", "Identify the product"),
    Turn(9, MIRA, "I'm planning a tour of the Douro Valley in May. My Swift 3 has a child seat.",
         "Take the second battery for those hills."),
    Turn(9, GRETA, "I'm Greta, I work as a tour guide. I live in Bruges.",
         "Our touring fleet may suit you.", "lead"),
    Turn(8, OMAR, "I have a Hauler Cargo bike. I prefer phone calls.",
         "We will ring you when the seats are in.", "waiting", "Identify the product"),
    Turn(6, MIRA, "I moved to Porto last week. Where can I get the battery checked?",
         "Our partner workshop in Porto checks batteries for free."),
    Turn(5, PRIYA, "My name is Priya. I live in Pune and I work as an architect. I have a dog.",
         "Hello Priya. We have a dog basket that fits most frames.", "new"),
    Turn(4, FELIX, "Remember that our board meets on the first Monday of each month.",
         "You will have the proposal before then.", "proposal", "Learn the budget"),
    Turn(3, LENA, "I have two cats. I don't like marketing emails.",
         "You will get none from us.", "resolved", "Confirm the fix"),
    Turn(3, MIRA, "I switched from the Pixel 8 to an iPhone 16. Do I have to pair it again?",
         "Yes: hold the power button until the light turns blue."),
    Turn(2, SAM, "I use a Park Tool stand. I live in Bristol.", "That clamp fits all our frames."),
    Turn(1, MIRA, "How long is the battery covered by the warranty?",
         "For two years or 600 charges.", "resolved", "Confirm the fix"),
    Turn(0, PRIYA, "I have a Gravel One bike. I prefer metric units.",
         "The basket fits the Gravel One with a 40 mm clamp.", "diagnosing"),
]
# fmt: on

# Another identity of Mira's, linked to the first.
MIRAS_PHONE = Person("support", "+12025550112", "whatsapp")

# What users ask on the days between, for which their agent fetches context.
QUESTIONS = (
    "Which bike do I have?",
    "Is there a workshop near where I live?",
    "Does the app work with my phone?",
    "What would suit my work?",
    "How long is the warranty on my bike?",
)

# Notes that the agents record themselves, so many days ago.
NOTES = (
    (22, MIRA, "Likes riding along the river on Sundays"),
    (20, OMAR, "Likes the matte green paint"),
    (12, MIRA, "Is waiting for a replacement charger"),
    (7, MIRA, "Likes riding along the river on a Sunday"),
    (7, OMAR, "Does not like the matte green paint"),
)
DISPUTED = ("Likes the matte green paint", "Does not like the matte green paint")
RETIRED = "Is waiting for a replacement charger"
FORGOTTEN = "Parks the bike behind the bakery"  # which leaves an erasure receipt
ATTACHMENT = (b"Fictional receipt 20418: one Swift 3, 54 cm, with Care Plus. Paid.", "Receipt.txt")

PROFILES: dict[Person, dict[str, Any]] = {
    MIRA: {"plan": "Care Plus", "contact_method": "email", "technical_level": "intermediate"},
    TOMAS: {"plan": "Courier", "contact_method": "chat", "at_risk": False},
    YUKI: {"open_issue": "The display freezes in the rain", "technical_level": "advanced"},
    NOOR: {"team_size": 12, "budget": 48000, "decision_maker": True},
    FELIX: {"needs": ["Guest bikes", "On-site servicing"], "decision_maker": False},
}
