"""Several users write, merge, retire and erase in any order."""

import itertools
import re

from django.db import transaction
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from apps.conversations import services as conversations
from apps.jobs import services as jobs
from apps.memories import services as memories
from apps.memories.models import Note
from apps.privacy import services as privacy
from apps.recall import services as recall
from apps.workspaces import access
from apps.workspaces import services as workspaces
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent
from tests.support.notes import add_note, supersede
from tests.support.scan import tables_holding

MARKER = re.compile(r"Zq\d{4}")
PEOPLE = st.integers(0, 3)
PICK = st.integers(0, 20)


def apart(marker):
    """Metadata under which no other fact replaces this one."""
    return {"fact": marker[2:]}


class Memory(RuleBasedStateMachine):
    """Each fact is a marker. The model knows whose it is and whether it may be served."""

    people = ()

    def __init__(self):
        super().__init__()
        self.savepoint = transaction.savepoint()
        self.numbers = itertools.count(1000)
        self.live = [set() for _ in self.people]
        self.retired = [set() for _ in self.people]
        self.threads = {}
        self.erased = set()

    def teardown(self):
        try:
            assert not [marker for marker in self.erased if tables_holding(marker)]
        finally:
            transaction.savepoint_rollback(self.savepoint)

    def facts(self):
        return [(p, m) for p in range(4) for m in sorted(self.live[p] | self.retired[p])]

    def pick(self, number):
        person, marker = self.facts()[number % len(self.facts())]
        return person, marker, self.people[person][0]

    def notes(self, person):
        who = self.people[person][1]
        return Note.objects.filter(subject__agent=who.agent, subject__digest=who.digest)

    def current_note(self, person, marker):
        return self.notes(person).exclude(status="superseded").get(text__contains=marker)

    def new_fact(self, person):
        marker = f"Zq{next(self.numbers)}"
        self.live[person].add(marker)
        return marker

    def erase(self, person, markers):
        self.erased |= markers
        self.live[person] -= markers
        self.retired[person] -= markers

    @rule(person=PEOPLE)
    def write(self, person):
        marker = self.new_fact(person)
        memories.write_note(*self.people[person], text=f"Collects {marker}", metadata=apart(marker))

    @rule(person=PEOPLE)
    def converse(self, person):
        marker = self.new_fact(person)
        messages = [
            {"role": "user", "content": f"Remember that I collect {marker}."},
            {"role": "assistant", "content": f"You collect {marker}, noted."},
        ]
        turn = conversations.add_messages(
            *self.people[person], thread=marker[2:], messages=messages, metadata=apart(marker)
        )
        self.threads[marker] = turn.thread
        jobs.run(turn.job.id)

    @precondition(lambda self: any(len(markers) > 1 for markers in self.live))
    @rule(number=PICK)
    def merge(self, number):
        person, _, caller = self.pick(number)
        sources = list(self.notes(person).filter(status="active").order_by("id")[:2])
        if len(sources) == 2:
            text = "Collects " + " and ".join(MARKER.findall(sources[0].text + sources[1].text))
            merged = add_note(
                caller,
                Note(subject=sources[0].subject, text=text, source="merged", metadata=apart("")),
            )
            for source in sources:
                supersede(caller, source, merged, merged=True)

    @precondition(facts)
    @rule(number=PICK)
    def retire_or_reactivate(self, number):
        person, marker, caller = self.pick(number)
        note = self.current_note(person, marker)
        (memories.retire_note if note.status == "active" else memories.reactivate_note)(
            caller, note
        )
        self.live[person] ^= set(MARKER.findall(note.text))
        self.retired[person] ^= set(MARKER.findall(note.text))

    @precondition(facts)
    @rule(number=PICK, as_merged=st.booleans())
    def forget_note(self, number, as_merged):
        person, marker, caller = self.pick(number)
        first = self.notes(person).exclude(source="merged").get(text__contains=marker)
        note = self.current_note(person, marker) if as_merged else first
        privacy.forget_note(caller, note)
        self.erase(person, set(MARKER.findall(note.text)))

    @precondition(facts)
    @rule(number=PICK)
    def forget_thread(self, number):
        person, marker, caller = self.pick(number)
        if marker in self.threads:
            privacy.forget_thread(caller, self.threads[marker])
            self.erase(person, {marker})

    @precondition(facts)
    @rule(number=PICK)
    def forget_person(self, number):
        person, _, _ = self.pick(number)
        privacy.forget_subject(*self.people[person])
        self.erase(person, self.live[person] | self.retired[person])

    @invariant()
    def each_is_served_their_own_live_facts_and_no_other(self):
        query = " ".join(["collect", *(m for _, m in self.facts()), *sorted(self.erased)])
        for live, (caller, who) in zip(self.live, self.people, strict=True):
            found = recall.search(caller, who.agent, who, query, limit=100)
            block = recall.context(caller, who.agent, who, query).text
            assert set(MARKER.findall(" ".join(item.text for item in found))) == live
            assert set(MARKER.findall(block)) <= live


def test_no_one_is_served_anothers_a_retired_or_an_erased_item(system, agent, outsider):
    other = workspaces.create_agent(system, slug="other")
    foreign = Agent.objects.exclude(workspace=system.workspace).get()
    stranger = Caller.system(foreign.workspace)
    Memory.people = [
        (system, access.identify(system, agent, "ada")),
        (system, access.identify(system, agent, "ada", "slack")),
        (system, access.identify(system, other, "ada")),
        (stranger, access.identify(stranger, foreign, "ada")),
    ]
    run_state_machine_as_test(
        Memory,
        settings=settings(
            max_examples=8,
            stateful_step_count=20,
            phases=[Phase.generate],  # shrinking a failure takes minutes
            derandomize=True,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
