import json
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import QueryDict
from django.utils.crypto import salted_hmac
from django.utils.html import format_html
from django.utils.http import urlencode


class Renderer(TemplatesSetting):
    """Makes ``{{ form }}`` and ``{{ form.name.as_field_group }}`` follow our stylesheet."""

    form_template_name = "components/form.html"
    field_template_name = "components/field.html"


class ProseField(forms.CharField):
    """Text of several lines. Browsers send each line break as CR LF."""

    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).replace("\r\n", "\n")


class EditForm(forms.BaseForm):
    """Edits values that may change while it is open. Its ``initial`` is what they are now.

    It carries a hash of each value that it showed, so it can tell what the person changed from
    what is merely out of date. A field that was changed on both sides is an error, once.
    """

    @property
    def changes(self) -> dict[str, Any]:
        """The cleaned values of the fields that the person changed."""
        return {name: value for name, value in self.cleaned_data.items() if self._is_edited(name)}

    def is_outdated(self, name: str) -> bool:
        return self._shown().get(name) != self._now(name)

    def shown_input(self) -> str:
        shown = self._shown()
        shown |= {name: self._now(name) for name in self.fields if self._is_disputed(name)}
        shown |= {name: self._sent(name) for name in self.fields if name not in shown}
        return format_html('<input type="hidden" name="shown" value="{}">', urlencode(shown))

    def clean(self) -> dict[str, Any] | None:
        for name in filter(self._is_disputed, list(self.cleaned_data)):
            self.add_error(
                name,
                f"This was changed elsewhere meanwhile, to “{self._readable(name)}”. "
                "Nothing is saved yet. Save again to replace that.",
            )
        return super().clean()

    def _shown(self) -> dict[str, Any]:
        if "shown" in self.data:
            return QueryDict(self.data["shown"]).dict()
        return {name: self._now(name) for name in self.fields}

    def _is_edited(self, name: str) -> bool:
        if self.fields[name].widget.value_omitted_from_data(self.data, self.files, name):
            return False
        return self._shown().get(name) not in (None, self._sent(name))

    def _is_disputed(self, name: str) -> bool:
        is_edited = self.is_bound and self._is_edited(name)
        return is_edited and self.is_outdated(name) and self._sent(name) != self._now(name)

    def _now(self, name: str) -> str:
        return self._hash(name, self[name].initial)

    def _sent(self, name: str) -> str:
        return self._hash(name, self[name].data)

    def _hash(self, name: str, value: Any) -> str:
        field = self.fields[name]
        try:
            value = field.to_python(value)
        except forms.ValidationError:
            return "invalid"
        text = json.dumps([field.label, value], default=str).replace("\\r\\n", "\\n")
        return salted_hmac("shown", text, algorithm="sha256").hexdigest()[:16]

    def _readable(self, name: str) -> str:
        field, now = self.fields[name], self[name].initial
        now = "" if now is None else field.prepare_value(now)
        return str(dict(getattr(field, "choices", ())).get(now, now))[:500]
