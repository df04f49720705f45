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
BETWEEN_PEOPLE = {
    "keywords": 0.95,
    "spelling": 0.48,
    "meaning": 2.67,
    "speaker": 2.25,
    "speaker_on_self": 0.93,
    "first_of_speakers": 1.08,
    "date": 3.83,
    "date_in_text": 1.32,
    "answers_match": 1.88,
    "continues_match": 0.5,
    "keywords_close_by": 1.49,
    "keywords_around": 1.96,
    "meaning_around": 1.76,
    "raises_topic": 1.38,
    "thread_best": 1.55,
    "tells_when": 1.69,
    "gives_name": 1.2,
    "gives_number": 1.4,
    "asks": -0.94,
    "length": 0.27,
    "opens_thread": 0.55,
    "assistant": 0.0,
    "small_talk": -8.0,
}
WITH_ASSISTANT = BETWEEN_PEOPLE | {
    "keywords": 2.12,
    "meaning": 2.11,
    "assistant": -3.05,
    "length": -1.45,
    "raises_topic": 1.44,
    "opens_thread": -0.59,
    "keywords_close_by": 0.0,
    "keywords_around": 0.0,
}
