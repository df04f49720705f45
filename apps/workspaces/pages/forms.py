from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting


class Renderer(TemplatesSetting):
    """Makes ``{{ form }}`` and ``{{ form.name.as_field_group }}`` follow our stylesheet."""

    form_template_name = "components/form.html"
    field_template_name = "components/field.html"


class ProseField(forms.CharField):
    """Text of several lines. Browsers send each line break as CR LF."""

    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).replace("\r\n", "\n")
