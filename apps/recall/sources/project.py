from apps.core.statements import run
from apps.recall.items import Item, Kind
from apps.recall.sources.base import Inquiry

_STATEMENTS = """
    SELECT id, text, updated_at FROM memories_projectstatement
    WHERE workspace_id = %s AND (public OR NOT %s) ORDER BY id
"""


def statements(inquiry: Inquiry) -> list[Item]:
    if not (inquiry.survey.has_project and inquiry.reads_shared):
        return []
    rows = run(_STATEMENTS, [inquiry.caller.workspace_id, inquiry.caller.in_chat])
    return [Item(Kind.PROJECT, *row) for row in rows]
