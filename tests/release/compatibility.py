"""Finds the changes between two OpenAPI 3.0 schemas that would break a program."""

LOWER_BOUNDS = ("minimum", "minLength", "minItems")
UPPER_BOUNDS = ("maximum", "maxLength", "maxItems")


def breaking_changes(old, new):
    comparison = _Comparison(old, new)
    return [
        f"{method.upper()} {path}{change}"
        for path, operations in old["paths"].items()
        for method, operation in operations.items()
        for change in comparison.operation(operation, new["paths"].get(path, {}).get(method))
    ]


class _Comparison:
    """A request may come to accept more, and an answer to promise more. Never the reverse."""

    def __init__(self, old, new):
        self.old, self.new = old, new

    def operation(self, old, new):
        if new is None:
            yield " was removed"
            return
        yield from self.value(_parameters(old), _parameters(new), " parameters", is_input=True)
        old_body, new_body = old.get("requestBody", {}), new.get("requestBody", {})
        if new_body.get("required") and not old_body.get("required"):
            yield " body is now required"
        yield from self.content(old_body, new_body, " body", is_input=True)
        for status, answer in old["responses"].items():
            if status in new["responses"]:
                yield from self.content(answer, new["responses"][status], f" {status}", False)
            else:
                yield f" {status} was removed"

    def content(self, old, new, place, is_input):
        for media_type, before in old.get("content", {}).items():
            if after := new.get("content", {}).get(media_type):
                yield from self.value(before["schema"], after["schema"], place, is_input)
            else:
                yield f"{place} is no longer {media_type}"

    def value(self, old, new, place, is_input):
        old, new = _resolved(old, self.old), _resolved(new, self.new)
        # Whatever `narrow` allows, `wide` has to allow.
        narrow, wide = (old, new) if is_input else (new, old)
        if "oneOf" in old or "oneOf" in new:
            for each in narrow.get("oneOf", [narrow]):
                others = wide.get("oneOf", [wide])
                pairs = [(each, other) if is_input else (other, each) for other in others]
                if all(any(self.value(*pair, place, is_input)) for pair in pairs):
                    yield f"{place} changed its alternatives"
            return
        if any(wide.get(word) not in (None, narrow.get(word)) for word in ("type", "format")):
            yield f"{place} changed its type"
            return
        if narrow.get("nullable") and "type" in wide and not wide.get("nullable"):
            yield f"{place} {'may no longer' if is_input else 'may now'} be null"
        if is_input:
            yield from (f"{place} has a stricter {word}" for word in _tightened(old, new))
        for name in set(wide.get("required", [])) - set(narrow.get("required", [])):
            yield f"{place}.{name} is {'now required' if is_input else 'no longer always there'}"
        for name, before in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                yield from self.value(before, new["properties"][name], f"{place}.{name}", is_input)
            else:
                yield f"{place}.{name} was removed"
        for word in ("items", "additionalProperties"):
            if isinstance(old.get(word), dict):
                yield from self.value(old[word], new.get(word) or {}, f"{place}[]", is_input)


def _parameters(operation):
    """As the schema of one object."""
    named = {f"{each['in']}.{each['name']}": each for each in operation.get("parameters", [])}
    return {
        "properties": {name: each["schema"] for name, each in named.items()},
        "required": [name for name, each in named.items() if each.get("required")],
    }


def _resolved(schema, document):
    if "$ref" in schema:
        return document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    if "allOf" in schema:  # how a reference gets a description or becomes nullable
        (only,) = schema["allOf"]
        return _resolved(only, document) | {"nullable": schema.get("nullable", False)}
    return schema


def _tightened(old, new):
    for word in new.keys() & {*LOWER_BOUNDS, *UPPER_BOUNDS, "enum", "pattern"}:
        if (
            word not in old
            or (word in LOWER_BOUNDS and new[word] > old[word])
            or (word in UPPER_BOUNDS and new[word] < old[word])
            or (word == "enum" and not set(old[word]) <= set(new[word]))
            or (word == "pattern" and new[word] != old[word])
        ):
            yield word
