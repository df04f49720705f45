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
from apps.core import limits
from apps.core.errors import NotFound
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.language.secrets import find_secret
from apps.language.sensitive import sensitive_topic
from apps.learning import llm as writing
from apps.learning.curation.planning import Action, Planner, Step
from apps.learning.models import CurationRun, CurationSource
from apps.learning.pipeline.extractors import failure
from apps.learning.services import merges, usage
from apps.learning.services.contradictions import open_between
from apps.learning.services.values import end_with
from apps.memories import services as memories
from apps.memories import wording
from apps.memories.models import Note
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent, Subject
from apps.workspaces.selectors import may_learn
from apps.workspaces.services import lock_subject

_REWRITES = (Action.MERGE, Action.COMPRESS)
_MOST_STEPS_TOLD = 200


def run(job: Job) -> dict[str, Any]:
    agent = Agent.objects.select_related("workspace").filter(Q(id=job.agent_id)).first()
    if agent is None:
        return {"reason": "erased"}
    if llm.is_configured():
        jobs.expect_long_wait()
    curation = _Curation(job, agent)
    for subject in curation.subjects():
        with suppress(NotFound):  # erased meanwhile
            curation.curate(subject)
    return curation.result()


class _Curation:
    def __init__(self, job: Job, agent: Agent) -> None:
        self.job, self.agent = job, agent
        self.caller = Caller.system(agent.workspace)
        self.dry_run = bool(job.payload.get("dry_run"))
        self.counts: Counter[str] = Counter()
        self.told: list[dict[str, Any]] = []
        self.tokens_used = 0
        self.reason = "nothing_to_curate" if agent.remembers else "memory_off"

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
        with_model = usage.may_use_model(subject.agent.workspace)
        planner = Planner(subject, with_model=with_model)
        steps = planner.steps()
        if with_model and not self.dry_run:
            steps = [step for step in steps if step.action not in _REWRITES or self._write(step)]
        if not (steps or planner.relabelled):
            return
        with transaction.atomic():
            subject = lock_subject(self.caller, subject.id)
            if may_learn(subject):
                self._apply(subject, planner, steps)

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
            if error.reason != llm.Failure.UNUSABLE_REPLY:
                raise failure(error) from None
            answer = llm.Answer("", 0)  # one bad group must not hold up everyone else's notes
        usage.record_tokens(workspace, answer.tokens_used)
        self.tokens_used += answer.tokens_used
        step.text = limits.repaired(answer.value)
        step.refusal = writing.infidelity(step.text, texts, compressed=compressed) or ""
        is_newly_sensitive = sensitive_topic(step.text) and not any(map(sensitive_topic, texts))
        if find_secret(step.text) or is_newly_sensitive:
            step.refusal = step.refusal or "fact_invented"
        return True

    def _apply(self, subject: Subject, planner: Planner, steps: list[Step]) -> None:
        active = subject.notes.filter(status=Note.Status.ACTIVE)
        now = {note.id: note for note in active}
        unchanged = {
            it.id for it in planner.notes if it.id in now and it.version == now[it.id].version
        }
        for note in planner.relabelled:
            if note.id in unchanged and not self.dry_run:
                now[note.id].catalog_objects = note.catalog_objects
                now[note.id].save(update_fields=["catalog_objects"])
        steps = [step for step in steps if unchanged.issuperset(_ids(step))]
        if not steps:
            return
        for step in steps:
            step.sources = [now[note.id] for note in step.sources]
            if not (self.dry_run or step.refusal):
                self._take(subject, step)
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

    def _take(self, subject: Subject, step: Step) -> None:
        first = step.sources[0]
        if step.action == Action.RETIRE:
            memories.set_status(self.caller, first, Note.Status.RETIRED)
        elif step.action == Action.CONTRADICT:
            open_between(self.caller, *step.sources)
        elif step.result:
            memories.supersede(self.caller, first, step.result, step.result.valid_from)
            end_with(self.caller, first, step.result.said_at, still_true=step.result.text)
        elif _is_said_elsewhere(subject, step):
            step.refusal = "already_known"
        else:
            duplicates = step.action == Action.MERGE
            step.result = merges.merge(self.caller, step.sources, step.text, duplicates=duplicates)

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


def _ids(step: Step) -> list[UUID]:
    return [note.id for note in (*step.sources, step.result) if note]


def _notes_saved(step: Step) -> int:
    if step.refusal or step.action == Action.CONTRADICT:
        return 0
    return len(step.sources) - (step.action in _REWRITES)


def _is_said_elsewhere(subject: Subject, step: Step) -> bool:
    same = subject.notes.filter(status=Note.Status.ACTIVE, text_digest=wording.digest(step.text))
    return same.exclude(id__in=_ids(step)).exists()
