"""Adds DELETE to the routes of the apps below. Each view keeps its name, which OpenAPI shows."""

from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.core.errors import Invalid
from apps.memories.api import notes
from apps.privacy.api.serializers import BackgroundIn, ReceiptOut, erased
from apps.privacy.services import forget_agent, forget_note, forget_workspace
from apps.workspaces.api import agents, workspace
from apps.workspaces.api.base import IdentityIn, operation
from apps.workspaces.callers import Ability


class ForgetNoteQuery(IdentityIn):
    keep_other_keys = serializers.BooleanField(
        default=False, help_text="Spare the notes that say the same under a key of their own."
    )


class Confirmation(BackgroundIn):
    confirm = serializers.UUIDField(help_text="The workspace's id.")


class OneNote(notes.OneNote):
    @operation(Ability.WRITE_MEMORY, query=ForgetNoteQuery, returns=ReceiptOut)
    def delete(self, request: Request, slug: str, note_id: UUID) -> Response:
        """Forget a note

        Erases the fact wherever it stands: in the note's history and quotes, in the profile, and
        in the messages that stated or repeated it. It cannot be undone.
        """
        keep = self.params["keep_other_keys"]
        receipt = forget_note(self.caller, self.note(), keep_other_keys=keep)
        return Response(ReceiptOut(receipt).data)


class OneAgent(agents.OneAgent):
    @operation(Ability.MANAGE, query=BackgroundIn, returns=ReceiptOut)
    def delete(self, request: Request, slug: str) -> Response:
        """Erase an agent

        Its users, subscribers, knowledge and keys go with it. It cannot be undone.
        """
        return erased(forget_agent(self.caller, self.agent), **self.params)


class CurrentWorkspace(workspace.CurrentWorkspace):
    @operation(Ability.ADMINISTER, query=Confirmation, returns=ReceiptOut)
    def delete(self, request: Request) -> Response:
        """Erase the workspace

        Everything in it goes, this key included, so keep the receipt. It cannot be undone.
        """
        if self.params["confirm"] != self.caller.workspace_id:
            raise Invalid("'confirm' must be the id of this key's workspace.", field="confirm")
        return erased(forget_workspace(self.caller), background=self.params["background"])
