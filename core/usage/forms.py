from django import forms

from core.usage.models import MAX_CAP


class CapForm(forms.Form):
    daily_cap = forms.IntegerField(
        label="Daily token cap",
        required=False,
        min_value=0,
        max_value=MAX_CAP,
        help_text="Tokens in and out together. Leave it blank for no cap; "
        "0 keeps this project from the model altogether.",
    )
