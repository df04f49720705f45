from typing import Any

from apps.conversations.models import Thread
from apps.learning import reasons
from apps.learning.selectors import reviews
from apps.memories.models import Note
from apps.memories.selectors import notes
from apps.workspaces.admin_site import cells
from apps.workspaces.admin_site.base import adds_facts
from apps.workspaces.callers import Caller


@adds_facts(Thread)
def outcome(caller: Caller, thread: Thread) -> dict[str, Any]:
    review = reviews(caller).filter(thread=thread).first()
    lesson = notes(caller).filter(lesson_of=thread).values_list("id", flat=True).first()
    return {
        "Lesson": cells.link(Note, lesson, "The note that its review saved"),
        "Review": reasons.explain(review.reason) if review and review.reason else "",
    }
