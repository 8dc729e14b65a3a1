from typing import Any

from django import forms

from core.limits import MAX_HINT_LENGTH, MAX_SECTION_LENGTH
from knowledge.capture.adjustments import SECTIONS
from knowledge.capture.drafts import MAX_TITLE_LENGTH
from knowledge.capture.lesson import Lesson


class CaptureForm(forms.Form):
    transcript = forms.FileField(
        label="Upload a transcript",
        required=False,
        allow_empty_file=True,
        help_text="Claude Code (JSONL or /export), Codex, SpecStory, Aider, or role/content JSON.",
    )
    text = forms.CharField(
        label="Or paste it",
        required=False,
        strip=False,
        widget=forms.Textarea({"class": "code", "rows": 12, "spellcheck": "false"}),
        help_text="A conversation, or just tell what broke, why, and what fixed it.",
    )
    hint = forms.CharField(
        label="Hint (optional)",
        required=False,
        max_length=MAX_HINT_LENGTH,
        widget=forms.TextInput({"placeholder": "CRLF blocks git merge"}),
        help_text="Which problem, if there are several. Otherwise the last 25 turns are read.",
    )

    def clean(self) -> None:
        given = [self.cleaned_data.get("transcript"), self.cleaned_data.get("text", "").strip()]
        if all(given):
            raise forms.ValidationError("Upload a file or paste text, not both.")
        if not any(given) and not self.errors:
            raise forms.ValidationError("Upload a transcript, or paste one.")


def section_field(label: str, *, rows: int, required: bool = False) -> forms.CharField:
    widget = forms.Textarea({"class": "code", "rows": rows})
    return forms.CharField(
        label=label, required=required, max_length=MAX_SECTION_LENGTH, widget=widget
    )


class EditForm(forms.Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    title = forms.CharField(max_length=MAX_TITLE_LENGTH)
    context = section_field("Opening paragraph", rows=4)
    problem = section_field("Problem", rows=10, required=True)
    root_cause = section_field("Root Cause", rows=8, required=True)
    fix = section_field("Fix", rows=16, required=True)
    prevention = section_field("Prevention", rows=7)
    related = section_field("Related Documentation", rows=3)
    memory = section_field("Memory bullets", rows=5, required=True)
    pointer = forms.CharField(
        label="Memory bullet that points to the doc",
        required=False,
        max_length=1_000,
        help_text="Leave it empty to write the doc alone.",
    )
    tags = forms.CharField(required=False, max_length=1_000, help_text="Separated by commas.")
    components = section_field("Components, one to a line", rows=3)
    version_caveat = forms.CharField(required=False, max_length=1_000)

    def __init__(self, data: Any, *, lesson: Lesson, revision: int) -> None:
        draft = lesson.draft
        initial = {
            **draft.model_dump(),
            **{name: getattr(draft, name).markdown for name in SECTIONS},
            "revision": revision,
            "tags": ", ".join(draft.tags),
            "components": "\n".join(draft.components),
        }
        super().__init__(data, initial=initial)
        if not lesson.symptom_pointer:
            del self.fields["pointer"]
