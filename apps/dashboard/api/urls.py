from django.urls import path

from apps.dashboard.api import first_steps, links, overview, people, reports

urlpatterns = [
    path("overview", overview.Overview.as_view()),
    path("first-steps", first_steps.FirstSteps.as_view()),
    path("agents/<slug:slug>/links", links.Links.as_view()),
    path("agents/<slug:slug>/glance", people.Glance.as_view()),
    path("agents/<slug:slug>/recalls", people.Recalls.as_view()),
    path("agents/<slug:slug>/insights", reports.Insights.as_view()),
    path("agents/<slug:slug>/diagnosis", reports.Diagnosis.as_view()),
]
