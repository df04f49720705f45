from django.urls import path

from apps.privacy.api import forgetting

urlpatterns = [
    path("agents/<slug:slug>/forget", forgetting.Forget.as_view()),
    path("receipts", forgetting.Receipts.as_view()),
    path("receipts/<uuid:receipt_id>", forgetting.OneReceipt.as_view()),
]
