from django.urls import path

from apps.recall.api import views

urlpatterns = [
    path("agents/<slug:slug>/context", views.Context.as_view()),
    path("agents/<slug:slug>/search", views.Search.as_view()),
    path("agents/<slug:slug>/citations", views.Citations.as_view()),
]
