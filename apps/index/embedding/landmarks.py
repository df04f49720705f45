"""Where a model puts a few kinds of text. Embedded once, they work in every language it knows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from apps.index.ranking.vectors import Floats, Packed

_UNRELATED = (
    "The invoice is due at the end of the month.",
    "Which birds migrate across the Sahara?",
    "She plays the cello in a quartet.",
    "Restart the router and try again.",
    "Simmer the lentils until soft.",
    "Who won the match?",
)
_SMALL_TALK = (
    *("ok thx", "thanks a lot", "nice", "great", "hi there", "bye", "lol", "got it", "hmm"),
    *("sounds good", "one sec", "how are you?", "yes", "no problem", "sorry", "good morning"),
    *("vale, gracias", "alles klar", "d'accord", "привет", "好的", "哈哈"),
)
_ABOUT_THE_ASKER = (
    *("what's my address?", "when is my appointment?", "what did I order last time?"),
    *("which plan are we on?", "who is our supplier?", "what would you recommend for me?"),
    *("where did I leave off?", "what do we use for that?", "do I have a spare one?"),
    *("wo wohne ich?", "¿cuál es mi talla?", "on utilise quoi chez nous ?", "что я заказывал?"),
    *("我的会议是什么时候？", "うちの締め切りはいつだっけ？", "qual é o nosso prazo?"),
    *("what's the cat called?", "how should the reports be laid out?", "which sports do I play?"),
    *("when does the lease run out?", "where does my sister live?", "what was the budget again?"),
    *("suggest a good place to stay in Vienna", "what should I cook this weekend?"),
    *("how many classes have I taken?", "which database did we choose?", "who covers Fridays?"),
    *("what are the best ways to learn the piano?", "what do you know about my family?"),
)
_ABOUT_THE_WORLD = (
    *("what is the longest river in Asia?", "when did the Roman Empire fall?"),
    *("how do vaccines work?", "who wrote Don Quixote?", "explain inflation"),
    *("write a poem about the sea", "what is 12 times 17?", "why do leaves change colour?"),
    *("what does the law of supply state?", "wie entsteht ein Gewitter?"),
    *("¿quién inventó la imprenta?", "quelle est la capitale du Mali ?", "что такое атом?"),
    *("地球有多大？", "江戸時代はいつ始まった？", "quantos planetas existem?"),
    *("who won the 1986 World Cup final?", "how many people live in Jakarta?"),
    *("in what year was the BBC founded?", "where is the Prado museum located?"),
    *("which company built the first jet airliner?", "who was the father of Charlemagne?"),
    *("what was the outcome of the Suez crisis?", "what are the cells of a sponge called?"),
    *("what is the main purpose of the WTO?", "what kind of government does Nepal have?"),
    *("what is TCP?", "who directed the first Star Trek film?", "what causes a tariff war?"),
)


@dataclass(frozen=True)
class Landmarks:
    noise: float  # the cosine of unrelated texts
    small_talk: Packed
    _questions: Packed
    _leaning: Floats  # what likeness to each of the questions says about being personal

    @classmethod
    def of(cls, embed: Callable[[Sequence[str]], Floats]) -> "Landmarks":
        vectors = embed([*_UNRELATED, *_SMALL_TALK, *_ABOUT_THE_ASKER, *_ABOUT_THE_WORLD])
        unrelated, small_talk, questions = np.split(
            vectors, np.cumsum([len(_UNRELATED), len(_SMALL_TALK)])
        )
        pairs = (unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)]
        sides = np.repeat(
            np.array([1, -1], np.float32), [len(_ABOUT_THE_ASKER), len(_ABOUT_THE_WORLD)]
        )
        # Ridge regression on the questions' likeness to each other.
        packed = Packed.of(questions)
        leaning = np.linalg.solve(packed.cosines(packed) + np.eye(len(sides)), sides)
        return cls(float(np.clip(pairs.mean(), 0, 0.9)), Packed.of(small_talk), packed, leaning)

    def how_personal(self, query: Packed) -> float:
        """From 0, for a question that anyone might ask, to 1, for one about the asker."""
        leaning = query.cosines(self._questions)[0] @ self._leaning
        return float(np.clip(0.25 + 2.2 * leaning, 0, 1))
