"""LangGraph's filters on values and conditions on namespaces."""

import operator
from collections.abc import Callable
from typing import Any

from langgraph.store.base import MatchCondition

_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def satisfies(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        return all(_holds(value, name, operand) for name, operand in wanted.items())
    if isinstance(wanted, list | tuple):
        same_length = isinstance(value, list) and len(value) == len(wanted)
        return same_length and all(map(satisfies, value, wanted))
    return value == wanted


def fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    size = len(condition.path)
    if size > len(namespace):
        return False
    start = 0 if condition.match_type == "prefix" else len(namespace) - size
    pairs = zip(condition.path, namespace[start:], strict=False)
    return all(wanted in ("*", label) for wanted, label in pairs)


def _holds(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return (value == operand) == (name == "$eq")
    if name in _ORDERINGS:
        return _is_ordered(value, _ORDERINGS[name], operand)
    if name.startswith("$"):
        raise ValueError(f"A filter has no operator {name}.")
    return isinstance(value, dict) and satisfies(value.get(name), operand)


def _is_ordered(value: Any, compare: Callable[[Any, Any], bool], operand: Any) -> bool:
    try:
        return compare(float(value), float(operand))
    except (TypeError, ValueError):
        return isinstance(value, str) and isinstance(operand, str) and compare(value, operand)
