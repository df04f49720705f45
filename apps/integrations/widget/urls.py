from django.urls import include, path

from apps.integrations.widget import public, views

actions = [
    path("open", public.open_chat),
    path("say", public.say),
    path("forget", public.forget),
    path("link", public.link),
]
contact = "agents/<slug:slug>/memory/contacts/<uuid:contact_id>"

urlpatterns = [
    path("chat/<uuid:agent_id>", public.page, name="public-page"),
    path("chat/<uuid:agent_id>/page/", include(actions), {"name": "page"}),
    path("chat/<uuid:agent_id>/plain/", include(actions), {"name": "plain"}),
    path("chat/<uuid:agent_id>/subscribers/<uuid:subscriber_id>/", include(actions)),
    path("agents/<slug:slug>/memory/public", views.public_settings, name="agent-public"),
    path("agents/<slug:slug>/memory/contacts", views.list_contacts, name="agent-contacts"),
    path(contact, views.show_contact, name="contact"),
    path(f"{contact}/forget", views.forget_contact, name="forget-contact"),
]
