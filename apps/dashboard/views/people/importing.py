"""Imports a file into a person's memory, and follows its job."""

from uuid import UUID

from django import forms
from django.http import HttpResponse

from apps.dashboard.views.people.base import Person, person_page
from apps.transfer import services as transfer
from apps.workspaces import access
from apps.workspaces.callers import Ability
from apps.workspaces.pages.base import FORM, PageRequest, go_to, problems_in


class ImportForm(forms.Form):
    file = forms.FileField(
        help_text="The zip of a ChatGPT or Claude data export, JSON Lines of messages, a user's "
        "export from memoryhub, or memories from mem0. Up to 512 MiB."
    )
    restore_erased = forms.BooleanField(
        required=False, label="Also bring back what has been erased here"
    )


@person_page(Ability.WRITE_MEMORY, methods=FORM)
def start(request: PageRequest, person: Person) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        with problems_in(form):
            job = transfer.queue_import(person.caller, who=person.who, **form.cleaned_data)
            return go_to(request, person.url("import-progress", job.id))
    return person.render(request, "dialogs/import", form=form)


@person_page(Ability.WRITE_MEMORY)
def progress(request: PageRequest, person: Person, job_id: UUID) -> HttpResponse:
    theirs = access.jobs(person.caller).filter(subject_id=person.subject_id)
    job = access.one(theirs, id=job_id)
    learning = theirs.filter(kind="learning.after_turn", status__in=job.UNFINISHED)
    titles = {"added": "Added", "already_there": "Already there", "skipped": "Skipped, as erased"}
    counts = [
        (title, [(store.replace("_", " "), count) for store, count in job.result[name].items()])
        for name, title in titles.items()
        if job.result.get(name)
    ]
    state = {"is_running": job.status in job.UNFINISHED, "is_learning": learning.exists()}
    return person.render(request, "import", job=job, counts=counts, **state)
