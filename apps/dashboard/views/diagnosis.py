from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from apps.dashboard.selectors.diagnosis import Verdict, diagnose
from apps.dashboard.selectors.jobs import failed_jobs
from apps.workspaces import access
from apps.workspaces.callers import Ability
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Channel
from apps.workspaces.models.subjects import MEMBERS_CHANNELS
from apps.workspaces.pages.base import PageRequest, page, page_from, problems_in

JOBS_LISTED = 10


class QuestionForm(forms.Form):
    user = forms.CharField(
        required=False, strip=False, widget=forms.TextInput({"placeholder": "Their id, exactly"})
    )
    channel = forms.ChoiceField(required=False, choices=MEMBERS_CHANNELS)
    about = forms.CharField(
        label="What it should remember",
        required=False,
        max_length=255,
        widget=forms.TextInput({"placeholder": "A word or phrase"}),
    )


@page(Ability.READ_MEMORY)
def diagnosis(request: PageRequest, slug: str) -> HttpResponse:
    caller, agent = request.caller, access.agent(request.caller, slug)
    form, who = _question(request, agent)
    subject = access.find_subject(caller, who) if who else None
    found = diagnose(caller, agent, who, form.cleaned_data.get("about", ""))
    checks = [check for check in found.checks if check.code != "about"]
    context = {
        "agent": agent,
        "form": form,
        "who": who,
        "subject": subject,
        "trace": found.trace,
        "findings": [check for check in checks if check.verdict != Verdict.OK],
        "passed": [check for check in checks if check.verdict == Verdict.OK],
        "page": page_from(request, failed_jobs(caller, agent, subject), limit=JOBS_LISTED),
    }
    return render(request, "insights/diagnosis.html", context)


def _question(request: PageRequest, agent: Agent) -> tuple[QuestionForm, Identity | None]:
    """Our own links name a user by ``subject``; the form names one as an integrator would."""
    if subject_id := forms.UUIDField(required=False).clean(request.GET.get("subject")):
        subjects = access.subjects(request.caller).filter(agent=agent)
        who = Identity.of(access.one(subjects, id=subject_id))
        form = QuestionForm({"user": who.user, "channel": who.channel})
        form.full_clean()
        return form, who
    form = QuestionForm(request.GET)
    if form.is_valid():
        user, channel = form.cleaned_data["user"], form.cleaned_data["channel"]
        if user or channel == Channel.PREVIEW or form.cleaned_data["about"]:
            with problems_in(form):
                named = Identity.named(agent, user, channel)
                if named.standing in request.caller.reach:
                    return form, named
                form.add_error("channel", "Only admins may look into a subscriber’s memory.")
    return form, None
