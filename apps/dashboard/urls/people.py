from django.urls import include, path

from apps.dashboard.views import erasures, insights
from apps.dashboard.views.people import (
    citations,
    entry,
    glance,
    importing,
    notes,
    profile,
    teaching,
    threads,
    users,
    whole,
)

# These are served twice: to members under a user's address, and to that user under /me.
theirs = [
    path("/notes/<uuid:note_id>/retire", notes.set_status, {"retire": True}, "retire"),
    path("/notes/<uuid:note_id>/reactivate", notes.set_status, {"retire": False}, "reactivate"),
    path("/notes/<uuid:note_id>/pin", notes.pin, {"pinned": True}, "pin"),
    path("/notes/<uuid:note_id>/unpin", notes.pin, {"pinned": False}, "unpin"),
    path("/notes/<uuid:note_id>/reject", teaching.reject, name="reject"),
    path("/notes/<uuid:note_id>/forget", notes.forget, name="forget-note"),
    path("/profile", profile.profile, name="profile"),
    path("/profile/edit", profile.edit_value, name="edit-value"),
    path("/profile/<uuid:value_id>/forget", profile.forget_value, name="forget-value"),
    path("/threads", threads.threads, name="threads"),
    path("/threads/<uuid:thread_id>", threads.thread, name="thread"),
    path("/threads/<uuid:thread_id>/forget", threads.forget, name="forget-thread"),
    path("/attachments", threads.attachments, name="attachments"),
    path("/attachments/<uuid:document_id>", threads.attachment, name="attachment"),
    path("/attachments/<uuid:document_id>/delete", threads.delete_attachment, name="delete-file"),
    path("/pause", whole.pause, {"paused": True}, "pause"),
    path("/resume", whole.pause, {"paused": False}, "resume"),
    path("/export", whole.export, name="export"),
    path("/forget", whole.forget, name="forget"),
    path("/requests/<uuid:request_id>/dismiss", erasures.dismiss, name="dismiss-request"),
]
for_themselves = [path("", notes.notes, name="notes")]
for_members = [
    path("", glance.glance, name="glance"),
    path("/recalls", glance.recalls, name="recalls"),
    path("/identities/link", glance.link, name="link"),
    path("/identities/<slug:digest>/unlink", glance.unlink, name="unlink"),
    path("/messages/<uuid:message_id>/remember", teaching.remember, name="remember"),
    path("/notes", notes.notes, name="notes"),
    path("/notes/new", notes.add, name="add-note"),
    path("/notes/<uuid:note_id>/edit", notes.edit, name="edit-note"),
    path("/notes/<uuid:note_id>/unmerge", notes.undo_merge, name="unmerge"),
    path("/progress", profile.edit_progress, name="edit-progress"),
    path("/import", importing.start, name="import"),
    path("/import/<uuid:job_id>", importing.progress, name="import-progress"),
    path("/timeline", whole.timeline, name="timeline"),
    path("/insights", insights.of_user, name="insights"),
]

urlpatterns = [
    path("agents/<slug:slug>/users", users.users, name="agent-users"),
    path("agents/<slug:slug>/users/<uuid:subject_id>", include((theirs + for_members, "user"))),
    path("agents/<slug:slug>/erasures", erasures.erasures, name="agent-erasures"),
    path("receipts/<uuid:receipt_id>/undo", erasures.settle, {"undo": True}, "receipt-undo"),
    path(
        "receipts/<uuid:receipt_id>/finalize", erasures.settle, {"undo": False}, "receipt-finalize"
    ),
    path("me/receipts/<uuid:receipt_id>/undo", erasures.settle_own, {"undo": True}, "own-undo"),
    path(
        "me/receipts/<uuid:receipt_id>/finalize",
        erasures.settle_own,
        {"undo": False},
        "own-finalize",
    ),
    path("me/open/<slug:token>", entry.open_link, name="open-link"),
    path("me/leave", entry.leave, name="leave"),
    path("me", include((theirs + for_themselves, "me"))),
    path("memory/<uuid:note_id>", notes.memory, name="memory"),
    path("memory/message/<uuid:item_id>", citations.message, name="cited-message"),
    path("memory/profile/<uuid:item_id>", citations.profile, name="cited-profile"),
    path("memory/summary/<uuid:item_id>", citations.summary, name="cited-summary"),
    path("memory/passage/<uuid:item_id>", citations.passage, name="cited-passage"),
    path("memory/entry/<uuid:item_id>", citations.entry, name="cited-entry"),
    path("memory/project/<uuid:item_id>", citations.project, name="cited-project"),
]
