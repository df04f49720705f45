from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.core.network import public_url
from apps.workspaces import access, selectors, services
from apps.workspaces.api.base import ApiView, operation
from apps.workspaces.api.serializers import Input
from apps.workspaces.callers import Ability
from apps.workspaces.models import Invitation, Member, Role, Subscriber


class MemberOut(serializers.ModelSerializer[Member]):
    email = serializers.EmailField(source="login.email")
    last_login_at = serializers.DateTimeField(source="login.last_login", allow_null=True)

    class Meta:
        model = Member
        fields = ["id", "email", "role", "created_at", "last_login_at"]


class RoleIn(Input):
    role = serializers.ChoiceField(Role.values)


class InvitationIn(RoleIn):
    email = serializers.EmailField(max_length=254)


class InvitationOut(serializers.ModelSerializer[Invitation]):
    class Meta:
        model = Invitation
        fields = ["id", "email", "role", "created_at", "expires_at"]


class ResetLinkOut(serializers.Serializer[Any]):
    url = serializers.CharField(help_text="Shown this once. Send it in private; it works once.")
    expires_at = serializers.DateTimeField()


class NewInvitationOut(InvitationOut):
    url = serializers.CharField(help_text="Shown this once. Send it in private; it works once.")

    class Meta(InvitationOut.Meta):
        fields = [*InvitationOut.Meta.fields, "url"]


class MemberView(ApiView):
    tag = "Members"

    def member(self) -> Member:
        return access.one(selectors.members(self.caller), id=self.kwargs["member_id"])

    def reset_link(self, holder: Member | Subscriber) -> Response:
        link = services.make_reset_link(self.caller, holder)
        answer = {"url": public_url(self.request, link.path), "expires_at": link.expires_at}
        return Response(ResetLinkOut(answer).data, 201)


class Members(MemberView):
    @operation(Ability.ADMINISTER, lists=MemberOut)
    def get(self, request: Request) -> Response:
        """List members"""
        return self.respond_with(self.page(selectors.members(self.caller)))


class OneMember(MemberView):
    @operation(Ability.ADMINISTER, body=RoleIn, returns=MemberOut)
    def patch(self, request: Request, member_id: UUID) -> Response:
        """Change a member's role

        The last admin stays one.
        """
        member = services.change_role(self.caller, self.member(), self.body["role"])
        return Response(MemberOut(member).data)

    @operation(Ability.ADMINISTER, returns={204: None})
    def delete(self, request: Request, member_id: UUID) -> Response:
        """Remove a member

        The last admin cannot be removed.
        """
        services.remove_member(self.caller, self.member())
        return Response(status=204)


class MemberResetLink(MemberView):
    @operation(Ability.ADMINISTER, returns={201: ResetLinkOut}, keep_answer=False)
    def post(self, request: Request, member_id: UUID) -> Response:
        """Make a password reset link for a member

        Refused for a login that also belongs to another workspace.
        """
        return self.reset_link(self.member())


class SubscriberResetLink(MemberView):
    @operation(Ability.ADMINISTER, returns={201: ResetLinkOut}, keep_answer=False)
    def post(self, request: Request, slug: str, subscriber_id: UUID) -> Response:
        """Make a password reset link for a subscriber

        Refused for a login that also belongs to another workspace.
        """
        subscribers = selectors.subscribers(self.caller, self.agent)
        return self.reset_link(access.one(subscribers, id=subscriber_id))


class Invitations(MemberView):
    @operation(Ability.ADMINISTER, lists=InvitationOut)
    def get(self, request: Request) -> Response:
        """List open invitations"""
        return self.respond_with(self.page(selectors.invitations(self.caller)))

    @operation(
        Ability.ADMINISTER, body=InvitationIn, returns={201: NewInvitationOut}, keep_answer=False
    )
    def post(self, request: Request) -> Response:
        """Invite a member

        No mail is sent: pass the link on yourself. It replaces an earlier one for that address.
        """
        invitation, path = services.invite(self.caller, **self.body)
        return Response({**InvitationOut(invitation).data, "url": public_url(request, path)}, 201)


class OneInvitation(MemberView):
    @operation(Ability.ADMINISTER, returns={204: None})
    def delete(self, request: Request, invitation_id: UUID) -> Response:
        """Withdraw an invitation"""
        invitation = access.one(selectors.invitations(self.caller), id=invitation_id)
        services.revoke_invitation(self.caller, invitation)
        return Response(status=204)
