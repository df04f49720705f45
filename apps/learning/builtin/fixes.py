"""A problem with the fix that worked: confirmed by the user, or found after a failed tool call."""

from collections.abc import Sequence

from apps.learning.proposals import Utterance

from . import clauses, lexicon
from .findings import Finding, statement
from .framing import Turn, own_sentences
from .lexicon import either, pattern
from .orders import order_in
from .phrases import split_verb
from .spelling import spell_out

_MENDED = either(
    """
    fixed fixes solved solves sorted resolved cured cleared did_it did_the_trick did_the_job
    worked"""
)
_SUCCESS = pattern(
    rf"\b(?:{_MENDED}|works(?! (?:at|for|as|in|with|by)\b)|(?:is|are|all|it|now) working"
    rf"|working (?:now|again|fine)"
    r"|that was (?:it|the \w+)|was the (?:problem|issue|culprit|fix|cause|answer)|went away|(?:is"
    r"|are|has|have|all) (?:gone|cleared|disappeared)|disappeared"
    r"|(?:is|are) back|back (?:to normal|online|up)|all good now|no more \w+|bingo|success|passes"
    r"|go(?:es)? through"
    r"|(?:fine|perfectly|properly|normally|green|stable) (?:now|again)|\w+s (?:fine|properly)"
    r"|has stopped"
    r"|\w+s (?:fine )?now|the fix (?:for|was|is))\b"
)
_FAILURE = pattern(
    rf"\b(?:(?:not|never(?! mind)|nothing|neither|none of \w+) (?:\w+ ){{0,2}}(?:{_MENDED}"
    rf"|work\w*|fix|help\w*|solve|it)"
    r"|still (?:not|the same|broken|fail\w*|get\w*|crash\w*|(?!work|hold|runn|go)\w+ing)"
    r"|no (?:luck|change|joy|difference)"
    r"|if (?:it|that|this) (?:work|fix|help|does)\w*|hope\w* (?:it|that|this) (?:work|fix)\w*"
    r"|will (?:try|see|test)|let you know|should work|came back|but (?:now|then))\b"
)
_RELIEF = pattern(
    r"\b(?:there we go|that is (?:it|better|done it)|spot on|you were right|nailed it|good as new"
    r"|life ?saver"
    r"|(?:can|is|are|\w+s|\w+ing) (?:\w+ ){0,3}(?:now|again)$|^(?:\w+ ){1,4}now\b|all good|(?:is"
    r"|has|it) stopped|straight away|first (?:time|try)|finally|at last)\b"
)
_TROUBLE = pattern(
    r"\b(?:not|(?<!time )no|never|keeps? \w+ing|kept|fail\w*|errors?|\w+error|exception|crash\w*"
    r"|broke\w*|breaks|stuck|dies"
    r"|dead|stops?|stopped|freez\w+|froze\w*|hangs?|slow|leak\w*|drop\w*|wrong|problem|issue|bug"
    r"|garbled"
    r"|offline|missing|refus\w+|denied|time[sd]? ?out|throws?|flash\w+|flicker\w*|blank|noise"
    r"|weird|[45]\d\d"
    r"|drain\w*|overheat\w*|disconnect\w*|lag\w*|spik\w+|reject\w*|bounc\w+|fix|squeak\w*"
    r"|every time|too|lock\w+|[a-z]\d{2,3}|cut\w* out|drip\w*|jam\w*|empty|duplicate\w*|why)\b"
)
_TROUBLE_GONE = pattern(
    r"(?:is|has) stopped|\bno (?:\w+ )?(?:errors?|crash|flicker|leak|drop|noise|lag|drip|freez"
    r"|problem|issue)\w*"
)
_WORKAROUND = pattern(
    r"\b(?:fail\w*|error\w*|instead|retr\w+|first (?:call|attempt|try)|reject\w*|did ?n.?t"
    r"|timed out"
    r"|worked|needs?|requires?|expects?|had to|switch\w*|turn\w* out|because)\b"
)
_NAMES_A_FIX = pattern(
    r"\b(?:(?<!be )fixed|solved|resolved|sorted it|the fix|did the trick|did it\b|culprit"
    r"|went away|(?<!you )(?<!have )(?<!I )(?<!we )worked(?! (?:out|up|so|hard|on|at|for|with))"
    r"|works now|working (?:now|again)|figured it out|was the (?:problem|issue|cause))"
)
_SAYS_WHAT_IT_IS = pattern(r"(?:I|we) |(?:my|our) [\w ']+ is (?:an? |called |(?-i:[A-Z0-9]))")
_LONGEST_PART = 220  # characters
_LONGEST_CONFIRMATION = 30  # words
_MOST_ATTEMPTS = 5


def confirmed_fix(turns: Sequence[Turn]) -> tuple[Finding, Utterance] | None:
    """The last report of success, with the problem before it and the advice it answers."""
    for index in range(len(turns) - 1, -1, -1):
        turn = turns[index]
        said = spell_out(turn.text)[0]
        if _FAILURE.search(said):
            return None  # whatever seemed to work before did not last
        sentence = next((it for it in turn.sentences if _confirms(it.clauses, turn.prompt)), None)
        if not sentence:
            continue
        is_plain = bool(_NAMES_A_FIX.search(said)) or (index > 0 and _mended_it(turn))
        if not is_plain and len(said.split()) > _LONGEST_CONFIRMATION:
            continue
        before = turns[max(0, index - _MOST_ATTEMPTS) : index]
        problem = next((found for it in before if (found := _problem(it))), "")
        if not problem and 0 < index <= _MOST_ATTEMPTS and (is_plain or _is_report(turns[0])):
            problem = turns[0].text[:_LONGEST_PART].rstrip(".?!")
        fix = _fix(turn, problem, is_plain=is_plain)
        if fix and (problem or is_plain) and lexicon.stems(" ".join(fix)) - _VAGUE:
            parts = [f"Problem: {_lowered(problem)}"] if problem else []
            parts.append(f"Fix that worked: {_lowered(' '.join(map(statement, fix)))}")
            return Finding(" ".join(parts), "recovery", quote=sentence.text), turn.utterance
    return None


def _mended_it(turn: Turn) -> bool:
    """Whether they tell of a step of their own, and that the thing now works."""
    steps = (split_verb(it.text.removeprefix("I "))[1] for it in turn.clauses)
    is_theirs = any(lexicon.is_past(verb) and verb not in lexicon.AUXILIARIES for verb in steps)
    return is_theirs and turn.prompt.endswith("?") and bool(_SUCCESS.search(turn.text))


def _fix(turn: Turn, problem: str, *, is_plain: bool) -> list[str]:
    """The assistant's advice, the user's own account of what they did, or both."""
    own = _own_account(turn)
    advice = _advice(turn.prompt, own, is_plain=is_plain)
    told = lexicon.stems(own) - lexicon.stems(problem) - _VAGUE
    if advice and (len(told) < 2 or told & lexicon.stems(advice) or not is_plain):
        is_more = len(told - lexicon.stems(advice)) > max(3, 2 * len(told & lexicon.stems(advice)))
        return [advice, own] if is_more else [advice]
    return [own] if len(told) >= 2 and is_plain else []


_VAGUE = lexicon.stems("""
    fixed solved sorted worked works trick job thanks thank great perfect perfectly fine back normal
    brilliant amazing legend finally again good problem issue gone lifesaver cheers wow awesome star
    second first last option suggestion tried charm yay omg man mate figured worry need""")


def _confirms(found: Sequence[clauses.Clause], advice: str) -> bool:
    """Says that it works, or reports having taken the advice and what came of it."""
    said = " ".join(it.text for it in found if not it.is_question)
    if pattern(r"\b(?:try|trying|doing|will|going to|later)\b").search(
        said
    ) and not _NAMES_A_FIX.search(said):
        return False
    if _SUCCESS.search(said):
        return True
    took_it = any(
        lexicon.is_past(word) and lexicon.stem(word) in lexicon.stems(advice) | {"do", "try"}
        for word in lexicon.words(said)
    )
    said = _TROUBLE_GONE.sub("all good", said)
    return bool(
        _RELIEF.search(said) or (took_it and len(said.split()) > 3)
    ) and not _TROUBLE.search(said)


def _is_report(turn: Turn) -> bool:
    """Whether it opens by telling how things are, and not by asking for something."""
    return any(
        not (it.is_question or order_in(it.text) or _SAYS_WHAT_IT_IS.match(it.text))
        and len(it.text.split()) > 3
        and len(turn.sentences) < 3
        for it in turn.clauses[:1]
    )


def _lowered(text: str) -> str:
    text = text if text.endswith(".") else statement(text)
    return text[0].lower() + text[1:] if text[1:2].islower() else text


def _problem(turn: Turn) -> str:
    for sentence in turn.sentences[:4]:
        if _TROUBLE.search(spell_out(sentence.text)[0]):
            telling = turn.sentences[: turn.sentences.index(sentence) + 1][-2:]
            parts = [it for each in telling for it in each.clauses]
            stated = [it for it in parts if not it.is_question] or parts
            return ", ".join(it.text for it in stated)[:_LONGEST_PART]
    return ""


def _own_account(turn: Turn) -> str:
    told = [
        it.text for it in turn.clauses if not it.is_question and lexicon.stems(it.text) - _VAGUE
    ]
    return ", ".join(told[:3])[:_LONGEST_PART]


def _advice(reply: str, account: str, *, is_plain: bool) -> str:
    """The assistant's steps, or the one among them that the user names."""
    sentences = [
        it
        for it in own_sentences(reply.replace("`", ""))
        if not it.endswith("?") or "try" in it.lower()
    ]
    steps = [it for it in sentences if any(order_in(part.text) for part in clauses.split(it))]
    named = [
        it
        for it in steps or sentences
        if len(lexicon.stems(it) & lexicon.stems(account) - _VAGUE) > 1
    ]
    is_one_step = len(sentences) == 1 and not pattern(r"(?:I|that|it|you|glad|sorry)\b").match(
        reply
    )
    chosen = " ".join((named or steps or (sentences if is_plain or is_one_step else []))[:2])
    chosen = pattern(r"^(?:then |next,? |in that case,? )?(?:try (?=\w+ing))?").sub("", chosen)
    return pattern(r"\byour\b").sub("the", chosen)[:_LONGEST_PART]


def tool_recovery(utterances: Sequence[Utterance]) -> tuple[Finding, Utterance] | None:
    """The assistant's account, after one of its own tool calls failed and a later one worked."""
    failed, recovered, told = "", False, None
    for utterance in utterances:
        if utterance.role == "tool" and not utterance.from_mcp:
            recovered = bool(failed) and not utterance.tool_failed
            failed = (utterance.name or "A tool") if utterance.tool_failed else failed
        elif utterance.role == "assistant" and failed:
            account = [it for it in own_sentences(utterance.text) if _WORKAROUND.search(it)]
            if account:
                text = f"{failed} call failed, then worked: {' '.join(account[:2])}"
                told = Finding(text[: 2 * _LONGEST_PART], "recovery", quote=account[0]), utterance
            if recovered and told:
                return told
        elif utterance.role == "user" and recovered:
            failed, recovered, told = "", False, None
    return told if recovered else None
