from typing import Any

from django import forms
from django.contrib.auth.forms import (
    AuthenticationForm,
    PasswordChangeForm,
    SetPasswordForm,
    UserCreationForm,
    UsernameField,
)

from core.accounts.models import User
from core.accounts.throttle import count_try, forget_tries

PASSWORD_HELP = "At least 8 characters, and not a common password."


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "That username and password do not match. Both are case-sensitive."
    }

    def clean(self) -> dict[str, Any]:
        username = self.cleaned_data.get("username", "")
        count_try(username)
        cleaned = super().clean()
        if self.user_cache:
            forget_tries(username)
        return cleaned


class AccountForm(UserCreationForm[User]):
    """Only checks its input: `add_user` does the saving."""

    class Meta:
        model = User
        fields = ["username"]
        field_classes = {"username": UsernameField}
        help_texts = {"username": "Letters, digits and @ . + - _"}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _reword_passwords(self.fields["password1"], self.fields["password2"])

    @property
    def credentials(self) -> dict[str, Any]:
        return {
            "username": self.cleaned_data["username"],
            "password": self.cleaned_data["password1"],
        }


class NewUserForm(AccountForm):
    administrator = forms.BooleanField(
        required=False, help_text="Adds users and projects, and is an admin of every project."
    )


class NewPasswordForm(SetPasswordForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _reword_passwords(self.fields["new_password1"], self.fields["new_password2"])


class OwnPasswordForm(NewPasswordForm, PasswordChangeForm):
    """Also asks for the current password."""


class StandingForm(forms.Form):
    active = forms.BooleanField(
        required=False,
        help_text="Clear this to deactivate: they are signed out, and their history stays.",
    )
    administrator = NewUserForm.base_fields["administrator"]


def _reword_passwords(password: forms.Field, repetition: forms.Field) -> None:
    password.help_text = PASSWORD_HELP
    repetition.label, repetition.help_text = f"{password.label} again", ""
