from django.urls import path

from apps.knowledge.api import views

DOCUMENT = "agents/<slug:slug>/documents/<uuid:document_id>"

urlpatterns = [
    path("agents/<slug:slug>/documents", views.Documents.as_view()),
    path("agents/<slug:slug>/attachments", views.Attachments.as_view()),
    path(DOCUMENT, views.OneDocument.as_view()),
    path(f"{DOCUMENT}/retry", views.RetryDocument.as_view()),
    path(f"{DOCUMENT}/text", views.DocumentText.as_view()),
    path(f"{DOCUMENT}/passages", views.DocumentPassages.as_view()),
    path(f"{DOCUMENT}/file", views.DocumentFile.as_view()),
]
