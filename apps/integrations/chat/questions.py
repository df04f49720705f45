"""The box on a user's page in which a member asks about them."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from apps import llm
from apps.dashboard.views.people.base import Person, person_page
from apps.integrations.chat import asking
from apps.integrations.chat.views import problem_of
from apps.workspaces.callers import Ability
from apps.workspaces.pages.base import PageRequest, problems_in
from apps.workspaces.pages.forms import ProseField


class QuestionForm(forms.Form):
    question = ProseField(error_messages={"required": "Type a question first."})


@person_page(Ability.READ_MEMORY, methods=("POST",))
def ask(request: PageRequest, person: Person) -> HttpResponse:
    form, answer = QuestionForm(request.POST), ""
    if form.is_valid():
        with problems_in(form):
            question = form.cleaned_data["question"]
            try:
                cited = asking.ask(
                    person.caller, person.who, question, format="markdown", base_url=""
                )
            except llm.ModelError as error:
                raise problem_of(error) from None
            answer = cited.text
    return render(request, "people/parts/answer.html", {"form": form, "answer": answer})
