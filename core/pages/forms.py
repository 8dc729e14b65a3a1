from django.forms.renderers import TemplatesSetting


class FormRenderer(TemplatesSetting):
    """Makes `{{ form }}` and `{{ field.as_field_group }}` use the product's markup."""

    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
