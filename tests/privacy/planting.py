"""Gives a person a row in every per-user store, with a marker wherever text can go."""

from uuid import uuid4

from django.core.files.base import ContentFile

from apps.conversations import services as conversations
from apps.core import idempotency
from apps.dashboard.services.links import create_link
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.knowledge import indexing
from apps.knowledge import services as knowledge
from apps.learning.models import CurationRun, Review
from apps.memories import services as memories
from apps.privacy.services import leave_open
from apps.schemas.services import Origin, learn_value, save_schema, update_profile
from apps.transfer.services import uploads
from tests.support.notes import confirm, dispute, supersede

SCHEMA = {
    "fields": [{"name": "nickname", "type": "text"}, {"name": "tags", "type": "list"}],
    "stages": ["new"],
    "goals": ["set up"],
}


def plant(caller, who, marker):
    if not who.agent.schemas.exists():
        save_schema(caller, who.agent, SCHEMA)
    thread = f"thread {marker}"
    messages = [
        {"role": "system", "content": f"The operator's prompt for {marker}"},
        {"role": "user", "content": f"Hello {marker}", "id": f"id-{marker}", "name": marker},
        {"role": "tool", "content": f"Found {marker}", "name": marker},
        {"role": "assistant", "content": f"Welcome, {marker}"},
    ]
    turn = conversations.add_messages(caller, who, thread=thread, messages=messages)
    said, subject = turn.messages[1], turn.thread.subject
    conversations.add_feedback(caller, turn.thread, rating="up", comment=f"Good, {marker}")
    file = ContentFile(f"The deeds of {marker}".encode(), name=f"{marker}.txt")
    as_if_parsed(knowledge.add_attachment(caller, who, thread=thread, file=file))
    origin = Origin(said_at=said.at, message_id=said.id, quote=said.content)
    learn_value(caller, subject, "nickname", marker, origin)
    update_profile(caller, who, values={"tags": [marker]}, stage="new", goals={"set up": "done"})
    notes = _plant_notes(caller, who, marker, said)
    for job in Job.objects.filter(subject_id=subject.id).order_by("id"):
        jobs.run(job.id)
    uploads.enqueue(caller, "transfer.import", ContentFile(marker.encode()), who=who)
    dispute(caller, *notes)
    create_link(caller, who)
    Review.objects.get_or_create(thread=turn.thread, messages_read=4, comments_read=1)
    run = CurationRun.objects.create(
        subject=subject, job_id=uuid4(), active_before=3, active_after=2
    )
    run.steps.create(action="supersede", result=notes[1]).sources.create(note=notes[0])
    create_link(caller, who)
    leave_open(caller, subject, request=said.id)
    when = {"said_at": said.at, "kept_from": said.received_at}
    subject.summaries.create(thread=turn.thread, text=f"Greeted {marker}", digest="0" * 32, **when)
    return subject


def as_if_parsed(document):
    """Parsing starts a process, which would take most of these tests' time."""
    with document.file.open() as file:
        document.text = file.read().decode()
    document.status, document.passage_count = "ready", 1
    document.save()
    document.passages.create(position=0, text=document.text)
    indexing.put(document)
    Job.objects.filter(id=document.job_id).update(status=Job.Status.DONE)


def _plant_notes(caller, who, marker, said):
    def write(text, **details):
        # Under a metadata value of its own, no note replaces another.
        metadata = {"planted": " ".join(text.split()[:2]), **details.pop("metadata", {})}
        return memories.write_note(caller, who, text=text, metadata=metadata, **details)[0]

    def answer():
        return idempotency.Answer(201, write(f"Once knew {marker}").text.encode())

    idempotency.once(
        answer, workspace_id=caller.workspace_id, key=marker, request=b"", keep_answer=True
    )
    named = {"key": marker, "entities": [marker], "catalog_objects": [marker]}
    write(f"Drove a {marker}", **named)
    car = write(f"Drives a {marker}", metadata={marker: marker}, title=marker, **named)
    confirm(caller, car, said)
    old, new = write(f"Worked at {marker}"), write(f"Works near {marker}")
    supersede(caller, old, new, new.said_at)
    memories.retire_note(caller, write(f"Retired from {marker}"))
    return car, new
