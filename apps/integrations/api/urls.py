from django.urls import path

from apps.integrations.api import asking, tools
from apps.integrations.chat import views as chat
from apps.integrations.widget import api as widget

contact = "agents/<slug:slug>/contacts/<uuid:contact_id>"

urlpatterns = [
    path("agents/<slug:slug>/tools", tools.Tools.as_view()),
    path("agents/<slug:slug>/tools/<slug:name>", tools.CallTool.as_view()),
    path("agents/<slug:slug>/chat/completions", chat.Completions.as_view()),
    path("agents/<slug:slug>/ask", asking.Ask.as_view()),
    path("agents/<slug:slug>/models", chat.Models.as_view()),
    path("agents/<slug:slug>/public", widget.PublicSettings.as_view()),
    path(
        "agents/<slug:slug>/subscribers/<uuid:subscriber_id>/widget",
        widget.SubscriberWidget.as_view(),
    ),
    path("agents/<slug:slug>/exchange", widget.StatelessExchange.as_view()),
    path("agents/<slug:slug>/contacts", widget.Contacts.as_view()),
    path(contact, widget.OneContact.as_view()),
    path(f"{contact}/messages", widget.ContactMessages.as_view()),
]
