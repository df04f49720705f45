from django.urls import include, path

from apps.privacy.api import deleting, forgetting, identities, previews, requests

of_an_agent = [
    path("forget", forgetting.Forget.as_view()),
    path("forget/guest", forgetting.ForgetGuest.as_view()),
    path("forget/requests", requests.OpenRequests.as_view()),
    path("forget/requests/<uuid:request_id>", requests.OneOpenRequest.as_view()),
    path("forget/preview", previews.OfUser.as_view()),
    path("identities", identities.Identities.as_view()),
    path("notes/<uuid:note_id>", deleting.OneNote.as_view()),
    path("profile/fields/<str:name>", forgetting.ForgetField.as_view()),
    path("threads/<uuid:thread_id>", forgetting.ForgetThread.as_view()),
    path("threads/<uuid:thread_id>/erasure-preview", previews.OfThread.as_view()),
    path("subscribers/<uuid:subscriber_id>", forgetting.ForgetSubscriber.as_view()),
    path("subscribers/<uuid:subscriber_id>/erasure-preview", previews.OfSubscriber.as_view()),
    path("erasure-preview", previews.OfAgent.as_view()),
    path("retention-preview", previews.OfRetention.as_view()),
]

urlpatterns = [
    path("workspace", deleting.CurrentWorkspace.as_view()),
    path("agents/<slug:slug>", deleting.OneAgent.as_view()),
    path("agents/<slug:slug>/", include(of_an_agent)),
    path("workspace/erasure-preview", previews.OfWorkspace.as_view()),
    path("receipts", forgetting.Receipts.as_view()),
    path("receipts/<uuid:receipt_id>", forgetting.OneReceipt.as_view()),
    path("receipts/<uuid:receipt_id>/review", forgetting.ReviewReceipt.as_view()),
    path("receipts/<uuid:receipt_id>/undo", forgetting.UndoErasure.as_view()),
    path("receipts/<uuid:receipt_id>/finalize", forgetting.FinalizeErasure.as_view()),
]
