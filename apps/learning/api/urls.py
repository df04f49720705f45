from django.urls import path

from apps.learning.api import drafts, fixes, jobs, passes

urlpatterns = [
    path("agents/<slug:slug>/review", passes.StartReview.as_view()),
    path("agents/<slug:slug>/reviews", passes.Reviews.as_view()),
    path("agents/<slug:slug>/fixes", fixes.Fixes.as_view()),
    path("agents/<slug:slug>/curate", passes.StartCuration.as_view()),
    path("agents/<slug:slug>/curations", passes.CurationRuns.as_view()),
    path("agents/<slug:slug>/notes/<uuid:note_id>/unmerge", passes.UnmergeNote.as_view()),
    path("agents/<slug:slug>/catalog", passes.Catalog.as_view()),
    path("agents/<slug:slug>/schema/draft", drafts.SchemaDraft.as_view()),
    path("jobs/<uuid:job_id>", jobs.OneJob.as_view()),
    path("token-usage", passes.TokenUsages.as_view()),
]
