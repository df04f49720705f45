from collections.abc import Mapping, Sequence
from typing import Any, Literal

from ._handles import Mode, Pages, action, answer_to, listing, read, segment
from ._transport import Call, Plan
from .documents import Attachments, File, with_file
from .errors import NotFoundError
from .recall import Recall
from .results import Accepted, Feedback, Fixes, Identity, Message, Receipt, Thread, Turn
from .stores import Notes, UserProfile


class User(Recall[Mode]):
    """One person as one agent knows them. It reaches every store, and nobody else's memory."""

    @property
    def notes(self) -> Notes[Mode]:
        return Notes(self._transport, f"{self._path}/notes", self._identity)

    @property
    def profile(self) -> UserProfile[Mode]:
        return UserProfile(self._transport, f"{self._path}/profile", self._identity)

    @property
    def attachments(self) -> Attachments[Mode]:
        return Attachments(self._transport, self._path, self._identity)

    @action
    def add_messages(
        self,
        messages: Sequence[Mapping[str, Any]],
        *,
        thread: str,
        speaker: str | None = None,
        throwaway: bool | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Plan[Turn]:
        """Hand over what was said. It is stored at once, and learned from in the background.

        `speaker` is the `name` on this user's own messages. Other names are guests.
        """
        fields = {
            "messages": messages,
            "thread": thread,
            "speaker": speaker,
            "throwaway": throwaway,
        }
        return read(Turn, self._call("POST", "/messages", metadata=metadata, **fields))

    @action
    def feedback(
        self,
        rating: Literal["up", "down"],
        *,
        thread: str,
        comment: str | None = None,
        message_id: str | None = None,
    ) -> Plan[Feedback]:
        """A thumbs-down with a comment has the thread reviewed at once."""
        fields = {"thread": thread, "comment": comment, "message_id": message_id}
        return read(Feedback, self._call("POST", "/feedback", rating=rating, **fields))

    @action
    def review(self, *, thread: str | None = None) -> Plan[Accepted]:
        """Look for a lesson now, without waiting for the thread to go idle."""
        return read(Accepted, self._call("POST", "/review", thread=thread))

    @action
    def fixes(self, output: str, *, metadata: Mapping[str, Any] | None = None) -> Plan[Fixes]:
        """What worked before for the error in a failed call's output."""
        return read(Fixes, self._call("POST", "/fixes", output=output, metadata=metadata))

    @listing
    def threads(self) -> Pages[Thread]:
        return Pages(Thread, self._call("GET", "/threads"))

    @action
    def messages(self, thread: str) -> Plan[list[Message]]:
        path = yield from self._thread_path(thread)
        return (yield from Pages(Message, Call("GET", f"{self._path}{path}/messages")).fetch_all())

    @action
    def forget_thread(self, thread: str) -> Plan[Receipt]:
        path = yield from self._thread_path(thread)
        return (yield from read(Receipt, self._call("DELETE", path)))

    @action
    def pause(self) -> Plan[None]:
        """Learn nothing more until `resume`. What is known is still served."""
        yield self._call("POST", "/pause")

    @action
    def resume(self) -> Plan[None]:
        yield self._call("POST", "/resume")

    @action
    def link(self, user: str, *, channel: str | None = None) -> Plan[list[Identity]]:
        """Share one memory with another identity of this person, under the same subscriber."""
        also = {"user": user, "channel": channel, "subscriber": self._subscriber()}
        return _identities(self._call("POST", "/identities", also=also))

    @action
    def unlink(self, user: str, *, channel: str | None = None) -> Plan[list[Identity]]:
        """Part that identity from this one. Each keeps what came through it."""
        return _identities(self._call("DELETE", "/identities", also=user, also_channel=channel))

    @action
    def identities(self) -> Plan[list[Identity]]:
        """This one and those that are linked to it."""
        return _identities(self._call("GET", "/identities"))

    @action
    def export(self) -> Plan[bytes]:
        """Everything that is kept about this user, as JSON Lines."""
        return (yield self._call("GET", "/export")).content

    @action
    def import_file(self, file: File, *, restore_erased: bool | None = None) -> Plan[Accepted]:
        """ChatGPT's or Claude's export, JSON Lines of messages, mem0's memories or a user's export.

        `wait` for the job, whose result has the counts.
        """
        call = self._call("POST", "/import", background=True, restore_erased=restore_erased)
        return read(Accepted, with_file(call, file))

    @action
    def forget(self, *, asked_in_thread: str | None = None) -> Plan[Receipt]:
        """Erase this user for good. The turn under way in `asked_in_thread` is not recorded."""
        return read(Receipt, self._call("POST", "/forget", asked_in_thread=asked_in_thread))

    def _subscriber(self) -> str | None:
        """On the web channel, a user who is given no subscriber is one."""
        is_web = self._identity.get("channel") == "web"
        return self._identity.get("subscriber", self._identity["user"] if is_web else None)

    def _thread_path(self, name: str) -> Plan[str]:
        for thread in (yield from Pages(Thread, self._call("GET", "/threads")).fetch_all()):
            if thread.thread == name:
                return f"/threads/{segment(thread.id)}"
        raise NotFoundError("This user has no such thread.", code="not_found")


def _identities(call: Call) -> Plan[list[Identity]]:
    return [Identity.parse(row) for row in (yield from answer_to(call))["identities"]]
