"""Properties of the deciding function, with a relation whose answers are known in advance."""

from collections import namedtuple
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import UUID

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.language.reader import Relation
from apps.memories.deciding import decide
from apps.memories.effects import after, undo
from apps.memories.statements import Action, Statement

START = datetime(2024, 1, 1, tzinfo=UTC)
Sense = namedtuple("Sense", "matter value changes topic", defaults=["fact"])
Sense.vector = np.ones(1)
FACTS = [
    *(Sense("home", town, False) for town in ("Oslo", "Lima", "Cork")),
    *(Sense("car", "Golf", False), Sense("car", "sold", True)),
    *(Sense("drink", it, False) for it in ("tea", "coffee")),
    *(Sense("pet", it, False) for it in ("cat", "dog")),
]
quick = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def relate(earlier, later, adjacent=False):
    """A person has one home, a sale ends a car but not the reverse, and tastes may change."""
    if earlier == later:
        return Relation.SAME
    if earlier.matter != later.matter or earlier.matter == "pet":
        return Relation.APART
    return Relation.REPLACES if later.matter == "home" or later.changes else Relation.MAY_REVISE


def said(fact, day, **details):
    at, text = START + timedelta(days=day), f"{fact.matter} {fact.value}"
    return Statement(text, at, sense=fact, details=details, quote=text, source_id=UUID(int=day + 1))


def histories(**options):
    """Statements on different days, as they were said and as they arrive."""
    told = st.tuples(st.sampled_from(FACTS), st.sampled_from(["a", "b"]))
    in_order = st.lists(told, min_size=1, max_size=9, **options).map(
        lambda facts: [
            said(it, day, metadata={"repo": repo}) for day, (it, repo) in enumerate(facts)
        ]
    )
    return in_order.flatmap(lambda it: st.tuples(st.just(it), st.permutations(it)))


def learned(statements, known=()):
    for statement in statements:
        known = after(known, decide([statement], known, relate))
    return known


def served(notes):
    active = [note for note in notes if note.status == "active"]
    return sorted((note.text, note.metadata["repo"], note.last_said_at) for note in active)


def history(notes):
    return {note.id: (note.status, note.successor, note.valid_from, note.until) for note in notes}


@quick
@given(histories())
def test_any_order_of_arrival_serves_the_same(orders):
    assert served(learned(orders[0])) == served(learned(orders[1]))


@quick
@given(histories(unique=True))
def test_any_order_of_arrival_writes_the_same_history_when_nothing_is_repeated(orders):
    assert history(learned(orders[0])) == history(learned(orders[1]))


@quick
@given(histories())
def test_one_call_is_as_several(orders):
    assert after([], decide(orders[1], [], relate)) == learned(orders[1])


@quick
@given(histories())
def test_twice_is_once(orders):
    known = learned(orders[1])

    assert {change.action for change in decide(orders[0], known, relate)} == {Action.SKIP}


@quick
@given(histories(unique=True), st.integers(0, 8))
def test_undoing_a_statement_restores_what_was_served_without_it(orders, place):
    wrong = orders[0][-1]
    others = [it for it in orders[1] if it is not wrong]
    known = learned([*others[:place], wrong, *others[place:]])
    gone, left = (
        [it for it in known if it.id == wrong.id],
        [it for it in known if it.id != wrong.id],
    )

    assert history(after(left, undo(gone, left))) == history(learned(others))


@quick
@given(histories())
def test_a_note_that_may_have_been_revised_is_always_linked(orders):
    active = [note for note in learned(orders[1]) if note.status == "active"]

    for old in active:
        newer = [it for it in active if it.last_said_at > old.last_said_at]
        alike = [it for it in newer if it.metadata == old.metadata]
        if any(relate(old.sense, it.sense) is Relation.MAY_REVISE for it in alike):
            assert old.reviser


@quick
@given(histories())
def test_facts_under_other_metadata_change_nothing(orders):
    own = [it for it in orders[1] if it.details["metadata"]["repo"] == "a"]

    assert [it for it in learned(orders[1]) if it.metadata["repo"] == "a"] == list(learned(own))


def test_only_a_slip_in_the_message_before_counts_as_adjacent():
    def corrects(earlier, later, adjacent=False):
        return Relation.REPLACES if adjacent else Relation.APART

    slip, unrelated, fix = (said(fact, day) for day, fact in enumerate(FACTS[-3:]))
    changes = decide([slip, unrelated, replace(fix, follows=slip.source_id)], [], corrects)

    assert [it.note_id for it in changes if it.action is Action.SUPERSEDE] == [slip.id]


def test_one_changed_fact_does_not_replace_a_keyed_note_of_several_lines():
    file = replace(said(FACTS[0], 0, key="about.md"), text="home Oslo\npet cat")

    old, new = learned([file, said(FACTS[1], 1)])

    assert (old.status, old.reviser, new.status) == ("active", new.id, "active")
