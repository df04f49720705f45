"""What each signal counts for. docs/recall.md says what the signals are."""

# Set by hand.
STATEMENTS = {
    "overall_match": 4.0,
    "meaning": 1.0,
    "keywords": 0.6,
    "spelling": 0.3,
    "date_in_text": 0.8,
}
PASSAGES = {"meaning": 2.5, "keywords": 1.0, "spelling": 0.5}

# Fitted by `python -m benchmarks.fit_ranker`.
CONVERSATION = {
    "keywords": 0.77,
    "spelling": 0.22,
    "meaning": 1.29,
    "speaker": 1.73,
    "speaker_on_self": 0.94,
    "first_of_speakers": 0.57,
    "date": 3.36,
    "date_in_text": 1.14,
    "answers_match": 1.07,
    "follows_match": 0.38,
    "continues_match": 0.66,
    "precedes_match": 0.18,
    "keywords_close_by": 1.17,
    "keywords_around": 1.28,
    "meaning_around": 0.97,
    "raises_topic": 1.24,
    "thread_best": 0.8,
    "thread_keywords": 0.63,
    "tells_when": 1.1,
    "gives_date": 0.89,
    "gives_name": 1.03,
    "gives_number": 1.13,
    "dated": 0.31,
    "asks": -0.47,
    "first_person": -0.43,
    "length": 0.24,
    "opens_thread": 0.57,
}
