from django.urls import path

from apps.conversations.api import views

urlpatterns = [
    path("agents/<slug:slug>/messages", views.Messages.as_view()),
    path("agents/<slug:slug>/feedback", views.GiveFeedback.as_view()),
    path("agents/<slug:slug>/threads", views.Threads.as_view()),
    path("agents/<slug:slug>/threads/<uuid:thread_id>/messages", views.ThreadMessages.as_view()),
]
