import re
from decimal import Decimal
from typing import Any

from django import forms

from feedback.answers import DOMAIN_LISTS, domain_problems
from feedback.models import domain_in_words
from feedback.ranking import BEST
from memoryhub.core.limits import MAX_TEXT, MAX_WHOLE_NUMBER

HOURS = re.compile(r"\d+[.,]?\d*|[.,]\d+")
# A saved 1.125 is shown so, and must be taken again.
THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}(,\d{3}|\.\d\d0)")
MOST_CHARACTERS_OF_HOURS = 400


class HoursField(forms.Field):
    """A text box: a browser's number box takes a decimal comma only in some languages, and drops what it refuses."""

    def to_python(self, value: Any) -> float | None:
        typed = (value or "").strip()
        if not typed:
            return None
        if len(typed) > MOST_CHARACTERS_OF_HOURS or not HOURS.fullmatch(typed):
            raise forms.ValidationError("Enter the hours as a number that is 0 or more, such as 2, 1.5 or 1,5.")
        if THOUSANDS_OR_DECIMALS.fullmatch(typed):
            thousands, decimals = re.sub("[.,]", "", typed), f"{float(typed.replace(',', '.')):g}"
            raise forms.ValidationError(f"{typed} can be read in two ways. Enter {thousands} or {decimals}.")
        hours = float(typed.replace(",", "."))
        if hours > MAX_WHOLE_NUMBER:
            raise forms.ValidationError(f"Enter at most {MAX_WHOLE_NUMBER:,} hours.")
        return hours

    def prepare_value(self, value: Any) -> Any:
        return f"{Decimal(repr(value)).normalize():f}" if isinstance(value, float) else value


class ParagraphsField(forms.CharField):
    def to_python(self, value: Any) -> str | None:
        # Browsers send a line break as two characters.
        return super().to_python(value and value.replace("\r\n", "\n"))


class FollowUpForm(forms.Form):
    overall_effectiveness = forms.TypedChoiceField(
        label="How well did it work?",
        choices=[(mark, str(mark)) for mark in range(BEST + 1)],
        coerce=int,
        widget=forms.RadioSelect,
        error_messages=dict.fromkeys(["required", "invalid_choice"], f"Choose how well it worked, from 0 to {BEST}."),
    )
    domains_improved = forms.MultipleChoiceField(
        label="What got better?", required=False, widget=forms.CheckboxSelectMultiple
    )
    domains_worsened = forms.MultipleChoiceField(
        label="What got worse?", required=False, widget=forms.CheckboxSelectMultiple
    )
    unexpected_effects = ParagraphsField(
        label="Did anything unexpected happen?",
        required=False,
        max_length=MAX_TEXT,
        error_messages={"max_length": "Shorten this to %(limit_value)d characters. It has %(show_value)d."},
    )
    resolution_time_hours = HoursField(label="How many hours did it take to resolve?", required=False)

    def __init__(self, domains: list[str], *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.domains = domains
        for name in DOMAIN_LISTS:
            field: Any = self.fields[name]
            field.choices = [(domain, domain_in_words(domain)) for domain in domains]
            field.error_messages["invalid_choice"] = (
                "One of your choices is no longer offered. Check them, and send again."
            )

    def clean(self) -> None:
        for name, problem in domain_problems(self.domains, self.cleaned_data).items():
            self.add_error(name, problem)
