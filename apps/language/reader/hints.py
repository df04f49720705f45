"""How likely a message is to hold anything, for deciding whether a language model should look."""

from typing import NamedTuple

from apps.language.quoting import own_words
from apps.language.reader import labels
from apps.language.reader.clauses import MOST_WINDOWS, question_in
from apps.language.reader.model import model


class Hints(NamedTuple):
    """The highest chance that the model gives any word."""

    lasts: float
    asks_to_forget: float


def hints(text: str, asked: str = "") -> Hints:
    windows = list(model().windows(own_words(text), question_in(asked), MOST_WINDOWS))
    return Hints(
        *(
            max((float(it.roles[:, columns].sum(axis=1).max()) for it in windows), default=0.0)
            for columns in (labels.TOPIC_COLUMNS, labels.REQUEST_COLUMNS)
        )
    )
