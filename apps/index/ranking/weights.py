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
    "keywords": 0.78,
    "spelling": 0.5,
    "meaning": 2.75,
    "speaker": 2.23,
    "speaker_on_self": 0.86,
    "first_of_speakers": 1.06,
    "date": 3.89,
    "date_in_text": 1.33,
    "answers_match": 1.89,
    "continues_match": 0.5,
    "keywords_close_by": 1.42,
    "keywords_around": 1.97,
    "meaning_around": 1.67,
    "raises_topic": 1.31,
    "thread_best": 1.71,
    "tells_when": 1.76,
    "gives_name": 1.23,
    "gives_number": 1.42,
    "asks": -0.94,
    "length": 0.29,
    "opens_thread": 0.65,
    "assistant": 0.0,
    "small_talk": -8.0,
}
WITH_ASSISTANT = BETWEEN_PEOPLE | {
    "keywords": 1.73,
    "meaning": 2.43,
    "assistant": -3.07,
    "length": -1.45,
    "raises_topic": 1.31,
    "opens_thread": -0.53,
    "keywords_close_by": 0.0,
    "keywords_around": 0.0,
}
