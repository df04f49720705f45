from collections.abc import Mapping, Sequence
from typing import Any

from ._handles import Mode, Pages, action, listing, read
from ._transport import Call, Plan
from .documents import File, with_file
from .recall import Recall
from .results import Accepted, AgentInfo, NewKey, Schema, UserInfo
from .users import User


class Agent(Recall[Mode]):
    def user(
        self, user: str, *, channel: str | None = None, subscriber: str | None = None
    ) -> User[Mode]:
        """The handle of the person whom you call `user`."""
        if not isinstance(user, str) or not user.strip():
            raise ValueError("A user's id must be a string that is not blank.")
        named = {"user": user, "channel": channel, "subscriber": subscriber}
        identity = {name: value for name, value in named.items() if value is not None}
        return User(self._transport, self._path, identity)

    def pinned_user(self) -> User[Mode]:
        """The handle of the person to whom the key is pinned."""
        return User(self._transport, self._path)

    @listing
    def users(self, **filters: Any) -> Pages[UserInfo]:
        """Filters: channel, q."""
        return Pages(UserInfo, self._call("GET", "/users", **filters))

    @action
    def import_file(self, file: File, *, restore_erased: bool | None = None) -> Plan[Accepted]:
        """For a file that names its users. `wait` for the job, whose result has the counts."""
        call = self._call("POST", "/import", background=True, restore_erased=restore_erased)
        return read(Accepted, with_file(call, file))

    @action
    def settings(self) -> Plan[AgentInfo]:
        return read(AgentInfo, self._call("GET"))

    @action
    def update(self, **settings: Any) -> Plan[AgentInfo]:
        """Change settings. `retention_days=None` means unlimited."""
        return read(AgentInfo, Call("PATCH", self._path, settings))

    @action
    def create_key(self, name: str, **options: Any) -> Plan[NewKey]:
        """An agent key, shown only once. Options: read_only, expires_at, and a user to pin."""
        return read(NewKey, Call("POST", f"{self._path}/keys", {"name": name, **options}))

    @action
    def schema(self) -> Plan[Schema]:
        return read(Schema, self._call("GET", "/schema"))

    @action
    def set_schema(self, fields: Sequence[Mapping[str, Any]], **options: Any) -> Plan[Schema]:
        """Replace the schema of profiles. Options: stages, goals, version, confirm."""
        return read(Schema, self._call("PUT", "/schema", fields=fields, **options))
