from typing import Any

from django import forms

from learning.learnings.corrections import MAX_STEPS, MAX_TEXT_LENGTH, MAX_TITLE_LENGTH
from learning.learnings.models import Learning


def _pattern(label: str, help_text: str = "") -> forms.CharField:
    return forms.CharField(
        label=label,
        help_text=help_text,
        required=False,
        max_length=MAX_TEXT_LENGTH,
        widget=forms.Textarea(attrs={"rows": 3}),
    )


class LearningForm(forms.Form):
    title = forms.CharField(max_length=MAX_TITLE_LENGTH)
    prevention = forms.CharField(
        max_length=MAX_STEPS * MAX_TEXT_LENGTH,
        widget=forms.Textarea(attrs={"rows": 6}),
        help_text="One step a line. Put code in `backticks`.",
    )
    root_cause = _pattern("Root cause")
    situation = _pattern("Context", "When this error strikes.")
    behaviour = _pattern("Behaviour", "The habit that leads to it.")
    is_role_specific = forms.BooleanField(required=False, help_text="It is not adapted for others.")

    def __init__(self, learning: Learning, data: Any) -> None:
        initial = {name: getattr(learning, name) for name in self.base_fields}
        super().__init__(data, initial=initial | {"prevention": "\n".join(learning.prevention)})
        self.fields["is_role_specific"].label = f"This lesson is for {learning.role} alone"
        if not learning.role:
            del self.fields["is_role_specific"]

    def clean_prevention(self) -> list[str]:
        return str(self.cleaned_data["prevention"]).splitlines()
