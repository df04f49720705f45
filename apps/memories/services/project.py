"""Project context, which only admins write."""

from django.db import transaction
from django.utils import timezone

from apps.audit import ledger
from apps.audit import services as audit
from apps.core.errors import Invalid
from apps.language import storable
from apps.memories import selectors
from apps.memories.models import Note, ProjectStatement
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller


@transaction.atomic
def add_statement(
    caller: Caller, text: str, promoted_from: Note | None = None, *, public: bool = False
) -> ProjectStatement:
    caller.require(Ability.ADMINISTER)
    statement = caller.workspace.project_context.create(
        text=_checked(text), public=public, promoted_from=promoted_from, author_id=caller.id
    )
    event = "project.promote" if promoted_from else "project.store"
    audit.stored(caller, event, [statement.id], counts={"public": int(public)})
    return statement


def promote_note(
    caller: Caller, note: Note, text: str = "", *, public: bool = False
) -> ProjectStatement:
    """Copy a note, as it stands or reworded, into what every agent of the workspace is told."""
    note = access.one(selectors.notes(caller), id=note.id)
    return add_statement(caller, text or note.text, note, public=public)


@transaction.atomic
def edit_statement(
    caller: Caller,
    statement: ProjectStatement,
    text: str | None = None,
    *,
    public: bool | None = None,
) -> ProjectStatement:
    statement = _locked(caller, statement)
    is_withdrawn = public is False or (text is not None and statement.text not in text)
    if statement.public and is_withdrawn:  # an older copy must not show visitors the old words
        ledger.record_closing(caller.workspace_id, statement, "public")
    if text is not None:
        statement.text, statement.updated_at = _checked(text), timezone.now()
    if public is not None:
        statement.public = public
    statement.save(update_fields=["text", "public", "updated_at"])
    audit.changed(caller, "project.edit", [statement.id], counts={"public": int(statement.public)})
    return statement


@transaction.atomic
def remove_statement(caller: Caller, statement: ProjectStatement) -> None:
    statement = _locked(caller, statement)
    audit.deleted(caller, "project.remove", [statement.id])
    if statement.public:
        ledger.record_closing(caller.workspace_id, statement, "public")
    ledger.record_deletion(ProjectStatement, [statement.id], workspace_id=caller.workspace_id)
    statement.delete()


def _locked(caller: Caller, statement: ProjectStatement) -> ProjectStatement:
    caller.require(Ability.ADMINISTER)
    return access.one(selectors.project_context(caller).select_for_update(), id=statement.id)


def _checked(text: str) -> str:
    storable.check_value(text, "text")
    if not text.strip():
        raise Invalid("'text' may not be blank.", field="text")
    return text.strip()
