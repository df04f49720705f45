from django.forms.renderers import TemplatesSetting


class Renderer(TemplatesSetting):
    """Makes ``{{ form }}`` and ``{{ form.name.as_field_group }}`` follow our stylesheet."""

    form_template_name = "components/form.html"
    field_template_name = "components/field.html"
