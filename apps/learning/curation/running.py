"""Plans without a lock, has the model write outside any transaction, then applies."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from apps import llm
from apps.audit import services as audit
from apps.core.errors import NotFound
from apps.index.services import Prepared
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.language.reader import sensitive_topic
from apps.language.secrets import find_secret
from apps.learning import llm as writing
from apps.learning.curation.planning import Action, Planner, Step
from apps.learning.models import CurationRun, CurationSource
from apps.learning.readers import failure
from apps.learning.services import usage
from apps.memories import services as memories
from apps.memories import statements, wording
from apps.memories.models import Note
from apps.memories.services import planning
from apps.memories.statements import Change, Statement
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent, Subject
from apps.workspaces.selectors import may_learn
from apps.workspaces.services import lock_subject

_REWRITES = (Action.MERGE, Action.COMPRESS)
_MOST_STEPS_TOLD = 200


def run(job: Job) -> dict[str, Any] | jobs.Rest:
    agent = Agent.objects.select_related("workspace").filter(Q(id=job.agent_id)).first()
    if agent is None:
        return {"reason": "erased"}
    curation = _Curation(job, agent)
    return curation.run if usage.may_use_model(agent.workspace) else curation.run()


class _Curation:
    def __init__(self, job: Job, agent: Agent) -> None:
        self.job, self.agent = job, agent
        self.caller = Caller.system(agent.workspace)
        self.dry_run = bool(job.payload.get("dry_run"))
        self.counts: Counter[str] = Counter()
        self.told: list[dict[str, Any]] = []
        self.tokens_used = 0
        self.reason = "nothing_to_curate" if agent.remembers else "memory_off"

    def run(self) -> dict[str, Any]:
        for subject in self.subjects():
            with suppress(NotFound):  # erased meanwhile
                self.curate(subject)
        return self.result()

    def subjects(self) -> Iterator[Subject]:
        notes = Note.objects.filter(subject__agent=self.agent, status=Note.Status.ACTIVE)
        payload = self.job.payload
        if payload.get("one_user"):
            notes = notes.filter(Q(subject_id=self.job.subject_id))
        if since := payload.get("since"):
            notes = notes.filter(updated_at__gte=since)
        if "standings" in payload:
            notes = notes.filter(subject__standing__in=payload["standings"])
        for subject_id in list(notes.values_list("subject_id", flat=True).distinct()):
            yield from Subject.objects.select_related("agent__workspace").filter(id=subject_id)

    def curate(self, subject: Subject) -> None:
        if not may_learn(subject):
            if self.job.subject_id and subject.agent.remembers:
                self.reason = "paused"
            return
        planner = Planner(subject)
        asks_model = usage.may_use_model(subject.agent.workspace) and not self.dry_run
        steps = planner.steps(with_paraphrases=asks_model)
        if asks_model:
            steps = [step for step in steps if step.action not in _REWRITES or self._write(step)]
        if not (steps or planner.relabelled):
            return
        rewrites = [
            it for it in steps if it.action in _REWRITES and not (self.dry_run or it.refusal)
        ]
        merges = {step.sources[0].id: _merged(step) for step in rewrites}
        prepared = planning.prepared_for(subject.agent, map(planning.draft, merges.values()))
        with transaction.atomic():
            subject = lock_subject(self.caller, subject.id)
            if may_learn(subject):
                self._apply(subject, planner, steps, merges, prepared)

    def result(self) -> dict[str, Any]:
        return {
            "dry_run": self.dry_run,
            "counts": {name: self.counts[name] for name in (*Action.values, "refused")},
            "steps": self.told,
            "reason": None if self.counts.total() else self.reason,
            "tokens_used": self.tokens_used,
        }

    def _write(self, step: Step) -> bool:
        """Have the model word it. False once the tokens are spent: it waits for another day."""
        workspace, texts = self.agent.workspace, [note.text for note in step.sources]
        if usage.tokens_left(workspace) == 0:
            return False
        compressed = step.action == Action.COMPRESS
        try:
            answer = (writing.write_compression if compressed else writing.write_merge)(texts)
        except llm.ModelError as error:
            usage.record_tokens(workspace, error.tokens_used)
            if error.reason not in (llm.Failure.UNUSABLE_REPLY, llm.Failure.REFUSED):
                raise failure(error) from None
            answer = llm.Answer("", 0)  # one bad group must not hold up everyone else's notes
        usage.record_tokens(workspace, answer.tokens_used)
        self.tokens_used += answer.tokens_used
        step.text = answer.value
        step.refusal = writing.infidelity(step.text, texts, compressed=compressed) or ""
        is_newly_sensitive = sensitive_topic(step.text) and not any(map(sensitive_topic, texts))
        if find_secret(step.text) or is_newly_sensitive:
            step.refusal = step.refusal or "fact_invented"
        return True

    def _apply(
        self,
        subject: Subject,
        planner: Planner,
        steps: list[Step],
        merges: dict[UUID, Statement],
        prepared: dict[str, Prepared],
    ) -> None:
        active = subject.notes.filter(status=Note.Status.ACTIVE)
        now = {id_: rest for id_, *rest in active.values_list("id", "version", "confirmations")}
        read = planner.notes.values()
        unchanged = {it.id for it in read if now.get(it.id) == [it.version, it.confirmations]}
        labels = [
            Change(statements.Action.AMEND, it.id, details={"catalog_objects": it.catalog_objects})
            for it in planner.relabelled
            if it.id in unchanged and not self.dry_run
        ]
        memories.make(self.caller, subject, labels)
        if not (steps := [step for step in steps if unchanged.issuperset(_ids(step))]):
            return
        for step in (step for step in steps if not (self.dry_run or step.refusal)):
            merge = merges.get(step.sources[0].id)
            if merge and _is_said_elsewhere(subject, step):
                step.refusal = "already_known"
                continue
            memories.make(self.caller, subject, [_change(step, merge)], prepared)
            step.result = subject.notes.get(id=merge.id) if merge else step.result
        binds = not self.dry_run and any(it.refusal or it.action == Action.RETIRE for it in steps)
        run = CurationRun.objects.create(
            subject=subject,
            job_id=self.job.id,
            dry_run=self.dry_run,
            active_before=len(now),
            active_after=len(now) - sum(map(_notes_saved, steps)),
            expires_from=None if binds else timezone.now(),
        )
        for step in steps:
            self._record(run, step)
        ids: dict[str, Any] = {"agent_id": subject.agent_id, "subject_id": subject.id}
        audit.stored(self.caller, "curation.run", [run.id], counts={"steps": len(steps)}, **ids)

    def _record(self, run: CurationRun, step: Step) -> None:
        row = run.steps.create(action=step.action, result=step.result, refusal=step.refusal)
        CurationSource.objects.bulk_create(CurationSource(step=row, note=it) for it in step.sources)
        self.counts["refused" if step.refusal else step.action] += 1
        # A job that covers every user is open to people who may not know of their notes.
        if self.job.subject_id and len(self.told) < _MOST_STEPS_TOLD:
            self.told.append(
                {
                    "action": step.action,
                    "note_id": (step.result or step.sources[0]).id,
                    "source_ids": [note.id for note in step.sources],
                    "reason": step.refusal or None,
                }
            )


def _change(step: Step, merge: Statement | None) -> Change:
    first = step.sources[0].id
    if merge:
        return Change(statements.Action.MERGE, merge.id, merge, valid_from=merge.valid_from)
    if step.result:
        heir = step.result
        return Change(statements.Action.SUPERSEDE, first, None, heir.id, until=heir.valid_from)
    if step.action == Action.RETIRE:
        return Change(statements.Action.RETIRE, first)
    return Change(statements.Action.DISPUTE, first, None, step.sources[1].id)


def _merged(step: Step) -> Statement:
    return planning.merged(step.sources, step.text, duplicates=step.action == Action.MERGE)


def _ids(step: Step) -> list[UUID]:
    return [note.id for note in (*step.sources, step.result) if note]


def _notes_saved(step: Step) -> int:
    if step.refusal or step.action == Action.CONTRADICT:
        return 0
    return len(step.sources) - (step.action in _REWRITES)


def _is_said_elsewhere(subject: Subject, step: Step) -> bool:
    same = subject.notes.filter(status=Note.Status.ACTIVE, text_digest=wording.digest(step.text))
    return same.exclude(id__in=_ids(step)).exists()
