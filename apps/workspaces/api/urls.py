from django.urls import path

from apps.workspaces.api import agents, audit, jobs, keys, members, subscribers, users

urlpatterns = [
    path("agents", agents.Agents.as_view()),
    path("agents/<slug:slug>/keys", keys.AgentKeys.as_view()),
    path("agents/<slug:slug>/users", users.Users.as_view()),
    path("agents/<slug:slug>/users/<uuid:user_id>", users.OneUser.as_view()),
    path("agents/<slug:slug>/pause", users.Pause.as_view()),
    path("agents/<slug:slug>/resume", users.Resume.as_view()),
    path("agents/<slug:slug>/subscribers", subscribers.Subscribers.as_view()),
    path(
        "agents/<slug:slug>/subscribers/<uuid:subscriber_id>/reset-link",
        members.SubscriberResetLink.as_view(),
    ),
    path(
        "agents/<slug:slug>/subscribers/<uuid:subscriber_id>/login",
        subscribers.SubscriberLogin.as_view(),
    ),
    path("members", members.Members.as_view()),
    path("members/<uuid:member_id>", members.OneMember.as_view()),
    path("members/<uuid:member_id>/reset-link", members.MemberResetLink.as_view()),
    path("invitations", members.Invitations.as_view()),
    path("invitations/<uuid:invitation_id>", members.OneInvitation.as_view()),
    path("keys", keys.Keys.as_view()),
    path("keys/<uuid:key_id>", keys.OneKey.as_view()),
    path("audit", audit.AuditLog.as_view()),
    path("jobs", jobs.Jobs.as_view()),
    path("jobs/<uuid:job_id>/retry", jobs.RetryJob.as_view()),
]
