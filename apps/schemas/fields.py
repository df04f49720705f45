"""A profile field: what it is called, what it takes and who sees it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

NAME_CHARS = 64
PUBLIC, PRIVATE = "public", "private"

CONSTRAINTS = {
    "text": ("min_length", "max_length", "pattern"),
    "number": ("minimum", "maximum", "integer"),
    "boolean": (),
    "date": ("minimum", "maximum"),
    "choice": ("choices",),
    "list": ("choices", "max_items"),
}


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    visibility: str = PRIVATE
    description: str = ""
    choices: Sequence[str] = ()
    minimum: Any = None  # a number, or an ISO date
    maximum: Any = None
    integer: bool = False
    min_length: int | None = None
    max_length: int | None = None
    pattern: str = ""
    max_items: int | None = None

    @property
    def is_public(self) -> bool:
        return self.visibility == PUBLIC

    @property
    def constraints(self) -> dict[str, Any]:
        """Those that are set."""
        every = list(asdict(self).items())[4:]
        return {name: value for name, value in every if value or type(value) in (int, float)}

    def as_dict(self) -> dict[str, Any]:
        return dict(list(asdict(self).items())[:4]) | self.constraints

    @property
    def takes(self) -> str:
        """In words, for an error or a tool's description."""
        bounds = _bounds(self.minimum, self.maximum)
        choices = ", ".join(f"'{choice}'" for choice in self.choices)
        match self.type:
            case "number":
                return ("a whole number" if self.integer else "a number") + bounds
            case "boolean":
                return "true or false (or yes or no)"
            case "date":
                return f"a date{bounds}, written like 2027-03-31 or 31 March 2027"
            case "choice":
                return f"one of {choices}"
            case "list":
                most = f"up to {self.max_items} " if self.max_items else ""
                return f"a list of {most}texts" + (f", each one of {choices}" if choices else "")
        length = _bounds(self.min_length, self.max_length)
        matching = f" matching {self.pattern}" if self.pattern else ""
        return f"text{length}{' characters' if length else ''}{matching}"


def _bounds(least: Any, most: Any) -> str:
    if least is None:
        return "" if most is None else f" of at most {most}"
    return f" of at least {least}" if most is None else f" from {least} to {most}"


def readable(value: Any) -> str:
    """A stored value as a person would write it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, list) else str(value)


def items(value: Any) -> list[Any]:
    """A list field holds a fact in each item; any other field holds one."""
    return value if isinstance(value, list) else [] if value is None else [value]
