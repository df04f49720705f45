from django.urls import path

from apps.memories.api import contradictions, notes, project

NOTE = "agents/<slug:slug>/notes/<uuid:note_id>"
CONTRADICTION = "agents/<slug:slug>/contradictions/<uuid:contradiction_id>"

urlpatterns = [
    path("agents/<slug:slug>/notes", notes.Notes.as_view()),
    path(f"{NOTE}/retire", notes.RetireNote.as_view()),
    path(f"{NOTE}/reactivate", notes.ReactivateNote.as_view()),
    path(f"{NOTE}/reject", notes.RejectNote.as_view()),
    path("agents/<slug:slug>/messages/<uuid:message_id>/remember", notes.RememberMessage.as_view()),
    path(f"{NOTE}/promote", project.PromoteNote.as_view()),
    path("agents/<slug:slug>/contradictions", contradictions.Contradictions.as_view()),
    path(f"{CONTRADICTION}/resolve", contradictions.ResolveContradiction.as_view()),
    path(f"{CONTRADICTION}/reopen", contradictions.ReopenContradiction.as_view()),
    path("project-context", project.Statements.as_view()),
    path("project-context/<uuid:statement_id>", project.OneStatement.as_view()),
]
