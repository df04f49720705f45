"""One change ends one fact. Of the notes that a statement seems to bear on, which does it mean?

The model judges one pair at a time, so the more notes a person has, the more often it errs.
"""

from collections.abc import Sequence
from uuid import UUID

from apps.language import reader
from apps.memories.statements import Known

_CLEAR_LEAD, _OUT_OF_REACH = 0.04, 0.15  # in `reader.bearing`
_TWINS = 0.7  # the cosine of two notes on one fact
_MOST_LINKED = 2
_CROWD = 3  # a statement that seems to replace as many, all about as well, has only shown its topic


def settled(
    new: Known, replaced: Sequence[Known], doubted: Sequence[Known] = ()
) -> tuple[set[UUID], set[UUID]]:
    """The notes that are surely replaced, and those that are worth a link."""
    senses = {it.id: it.sense for it in (*replaced, *doubted) if it.sense}
    if len(senses) < 2 or not new.sense:
        return {it.id for it in replaced}, {it.id for it in doubted}
    bearing = {id_: reader.bearing(it, new.sense) for id_, it in senses.items()}
    ranked = sorted(senses, key=lambda it: -bearing[it])
    best = ranked[0]
    leads = {it: bearing[best] - bearing[it] for it in ranked}
    alike = (it for it in ranked if senses[it].vector @ senses[best].vector >= _TWINS)
    twins = {it for it in alike if leads[it] < 2 * _OUT_OF_REACH}
    close = [it for it in ranked if leads[it] < _OUT_OF_REACH and it not in twins]
    seemingly = {it.id for it in replaced}
    is_contested = any(leads[it] < _CLEAR_LEAD for it in seemingly.intersection(close))
    is_crowded = len(seemingly.intersection([best, *close])) >= _CROWD
    sure = set() if is_contested or is_crowded else seemingly & twins
    return sure, (twins | set(close[: _MOST_LINKED - bool(sure)])) - sure
