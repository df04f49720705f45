from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.shortcuts import redirect

from apps.core.network import public_url
from apps.workspaces import selectors, services
from apps.workspaces.admin_site import cells, prompts
from apps.workspaces.admin_site.base import Button, ScopedAdmin
from apps.workspaces.callers import Caller
from apps.workspaces.models import Invitation, Member, Role
from apps.workspaces.pages.forms import EditForm
from apps.workspaces.pages.times import when
from apps.workspaces.selectors import actor_name

ROLES = [
    (Role.VIEWER, "Viewer: reads settings, knowledge and team entries, and no one's memory"),
    (Role.OWNER, "Owner: also manages agents, and reads and changes their users' memory"),
    (Role.ADMIN, "Admin: also subscribers' memory, members, the audit log and this admin"),
]


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=ROLES, initial=Role.VIEWER, widget=forms.RadioSelect)


class NewRoleForm(EditForm, RoleForm):
    pass


class InvitationForm(RoleForm):
    email = forms.EmailField(max_length=254)
    field_order = ["email", "role"]


def _invite(admin: ScopedAdmin, request: Any) -> Any:
    says = "The link works once, and for seven days. No mail is sent: pass it on in private."

    def make(**invited: str) -> Any:
        link = public_url(request, services.invite(request.caller, **invited)[1])
        return prompts.show_once(admin, request, link, title="Invitation link", says=says)

    return prompts.ask(
        admin,
        request,
        make,
        form=InvitationForm,
        title="Invite a member",
        says=says,
        submit="Make the link",
    )


@admin.register(Member)
class MemberAdmin(ScopedAdmin):
    title = "Members"
    search_fields = ["login__email"]
    search_help_text = "Email"
    list_display = [
        *("email", cells.badge_column("role"), "last_login"),
        cells.time_column("created_at", "Joined"),
    ]

    def rows(self, caller: Caller) -> QuerySet[Member]:
        return selectors.members(caller)

    @admin.display(description="Email")
    def email(self, member: Member) -> str:
        return member.login.email

    @admin.display(description="Last login")
    def last_login(self, member: Member) -> Any:
        return when(member.login.last_login)

    def heading(self, member: Member) -> str:
        return member.login.email

    def facts(self, caller: Caller, member: Member) -> dict[str, Any]:
        return {
            "Role": dict[str, str](ROLES)[member.role],
            "Last login": self.last_login(member),
            "Joined": when(member.created_at),
        }

    @Button("Invite a member", "add", on_list=True, tone="primary")
    def invite(self, request: Any) -> Any:
        return _invite(self, request)

    @Button("Change role", "role")
    def change_role(self, request: Any, member: Member) -> Any:
        def save(role: str) -> Any:
            services.change_role(request.caller, member, role)
            return self._changed(request, member, "The role is saved.")

        page = {"title": "Change a role", "quotes": [member.login.email]}
        return prompts.ask(
            self, request, save, form=NewRoleForm, initial={"role": member.role}, **page
        )

    @Button("Reset password", "reset")
    def reset(self, request: Any, member: Member) -> Any:
        return prompts.offer_reset_link(self, request, member)

    @Button("Remove", "delete", tone="danger")
    def remove(self, request: Any, member: Member) -> Any:
        def save() -> Any:
            services.remove_member(request.caller, member)
            return self._changed(request, member, "Removed.")

        return prompts.ask(
            self,
            request,
            save,
            title="Remove this member?",
            says="They lose access at once. Keys belong to the workspace and keep working, so "
            "revoke any that they may have kept.",
            quotes=[member.login.email],
            submit="Remove",
            danger=True,
        )

    def _changed(self, request: Any, member: Member, message: str) -> Any:
        """Someone who changed themselves may have no admin to come back to."""
        back = self.done(request, message)
        return redirect("/") if member.id == request.caller.id else back


@admin.register(Invitation)
class InvitationAdmin(ScopedAdmin):
    title = "Invitations"
    intro = "A link is shown once. If it was lost, invite the same address again."
    empty = "No invitation is open."
    list_display = ["email", cells.badge_column("role"), cells.time_column("expires_at", "Expires")]

    def rows(self, caller: Caller) -> QuerySet[Invitation]:
        return selectors.invitations(caller).annotate(author=actor_name("author_id"))

    def heading(self, invitation: Invitation) -> str:
        return invitation.email

    def facts(self, caller: Caller, invitation: Any) -> dict[str, Any]:
        return {
            "Role": cells.badge(invitation.role),
            "Invited by": invitation.author,
            "Expires": when(invitation.expires_at),
        }

    @Button("Invite a member", "add", on_list=True, tone="primary")
    def invite(self, request: Any) -> Any:
        return _invite(self, request)

    @Button("Withdraw", "delete", tone="danger")
    def withdraw(self, request: Any, invitation: Invitation) -> Any:
        return prompts.ask_to_remove(
            self,
            request,
            lambda: services.revoke_invitation(request.caller, invitation),
            title="Withdraw this invitation?",
            says="Its link stops working.",
            quotes=[invitation.email],
            submit="Withdraw",
        )
