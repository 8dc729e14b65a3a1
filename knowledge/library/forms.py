import re
from pathlib import PurePosixPath
from typing import Any

from django import forms

from core.workspace.folder import WorkspaceError
from knowledge.library.models import Library
from knowledge.library.naming import MAX_SLUG_LENGTH, SLUG, STANDARD_CATEGORIES

MAX_EXTRA_CATEGORIES = 50


class CategoriesField(forms.CharField):
    """A list of folder names, typed with commas between them."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        typed = re.split(r"[,;\n]", super().clean(value).lower())
        spelt = dict.fromkeys(re.sub(r"[\s_]+", "-", name.strip()) for name in typed)
        names = [name for name in spelt if name and name not in STANDARD_CATEGORIES]
        for name in names:
            if not SLUG.fullmatch(name) or len(name) > MAX_SLUG_LENGTH:
                raise forms.ValidationError(
                    f"“{name[:60]}” cannot be a folder's name. Use up to {MAX_SLUG_LENGTH} "
                    "letters, digits and hyphens."
                )
        if len(names) > MAX_EXTRA_CATEGORIES:
            raise forms.ValidationError(f"Add at most {MAX_EXTRA_CATEGORIES} categories.")
        return names


class LibraryForm(forms.ModelForm[Library]):
    extra_categories = CategoriesField(
        required=False,
        help_text="With commas between them. New docs can go in these, as well as in "
        f"{', '.join(STANDARD_CATEGORIES)}.",
    )

    class Meta:
        model = Library
        fields = ["solutions_dir", "memory_file", "extra_categories"]
        labels = {"solutions_dir": "Solutions folder"}
        help_texts = {
            "solutions_dir": "Relative to the workspace. Changing it moves no files.",
            "memory_file": "Relative to the workspace. Each ## section is searched on its own.",
        }

    def clean_solutions_dir(self) -> str:
        path = self._inside_workspace(self.cleaned_data["solutions_dir"])
        if self.instance.project.workspace.locate(path).is_file():
            raise forms.ValidationError(f"{path} is a file, not a folder.")
        return path

    def clean_memory_file(self) -> str:
        path = self._inside_workspace(self.cleaned_data["memory_file"])
        if (
            not path.lower().endswith(".md")
            or self.instance.project.workspace.locate(path).is_dir()
        ):
            raise forms.ValidationError("Name a Markdown file, such as MEMORY.md.")
        return path

    def _inside_workspace(self, typed: str) -> str:
        path = PurePosixPath(typed.replace("\\", "/"))
        if re.match(r"[/~]|[A-Za-z]:", str(path)) or ".." in path.parts or not path.parts:
            raise forms.ValidationError("Give a path below the workspace's root, without “..”.")
        if not typed.isprintable():
            raise forms.ValidationError("A path cannot hold control characters.")
        try:
            self.instance.project.workspace.exists(str(path))
        except WorkspaceError as error:
            raise forms.ValidationError(str(error)) from error
        return str(path)
