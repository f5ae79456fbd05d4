"""Serializer fields that take JSON as it was sent. DRF's own turn 5 into "5", and "yes" into true."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, cast

from django.core.validators import RegexValidator
from rest_framework import serializers

from memoryhub.core import ids
from memoryhub.core.errors import MOST_FIELDS_NAMED
from memoryhub.core.limits import MAX_BATCH, MAX_TEXT, MAX_WHOLE_NUMBER
from memoryhub.core.strict_json import UNSTORABLE, UNSTORABLE_MESSAGE

RANGE_MESSAGES = {"max_value": "Must be at most {max_value}.", "min_value": "Must be at least {min_value}."}


class Text(serializers.CharField):
    """Kept exactly as sent, unless `strip` is set. Blank is refused, unless `allow_blank` is."""

    default_error_messages = {"invalid": "Must be a string.", "blank": "Must not be blank."}

    def __init__(self, max_length: int = MAX_TEXT, *, strip: bool = False, **options: Any) -> None:
        super().__init__(max_length=max_length, trim_whitespace=strip, **options)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        if not isinstance(data, str):
            return serializers.Field.run_validation(self, data)
        text = data.strip() if self.trim_whitespace else data
        if self.is_blank(text):
            return "" if self.allow_blank else self.fail("blank")
        if self.max_length and len(text) > self.max_length:
            raise serializers.ValidationError(f"Must have at most {self.max_length} characters, not {len(text)}.")
        # Django's validators look at one character at a time, which is slow on a full batch.
        if UNSTORABLE.search(text):
            raise serializers.ValidationError(UNSTORABLE_MESSAGE)
        return text

    def is_blank(self, text: str) -> bool:
        return not text.strip()

    def to_internal_value(self, data: Any) -> str:
        self.fail("invalid")


class Id(serializers.CharField):
    def __init__(self, rule: ids.IdRule = ids.ID, **options: Any) -> None:
        self.rule = rule
        # The validator only tells the schema the pattern.
        super().__init__(validators=[RegexValidator(f"^{rule.pattern}$")], **options)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        absent, value = self.validate_empty_values(data)
        if not absent and not (isinstance(value, str) and self.rule.allows(value)):
            raise serializers.ValidationError(self.rule.explanation)
        return value


class WholeNumber(serializers.IntegerField):
    default_error_messages = {"invalid": "Must be a whole number.", **RANGE_MESSAGES}

    def __init__(self, min_value: int = -MAX_WHOLE_NUMBER, max_value: int = MAX_WHOLE_NUMBER, **options: Any) -> None:
        super().__init__(min_value=min_value, max_value=max_value, **options)

    def to_internal_value(self, data: Any) -> int:
        # Engines with one number type write 3 as 3.0.
        if type(data) is not int and not (type(data) is float and data.is_integer()):
            self.fail("invalid")
        return int(data)


class Number(serializers.FloatField):
    default_error_messages = {"invalid": "Must be a number.", **RANGE_MESSAGES}

    def to_internal_value(self, data: Any) -> float:
        if type(data) not in (int, float) or not abs(data) <= MAX_WHOLE_NUMBER:
            self.fail("invalid")
        return float(data)


class Flag(serializers.BooleanField):
    default_error_messages = {"invalid": "Must be true or false."}

    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            self.fail("invalid")
        return data


class OneOf(serializers.ChoiceField):
    def __init__(self, choices: Sequence[str], **options: Any) -> None:
        super().__init__(choices, **options)

    def to_internal_value(self, data: Any) -> str:
        if isinstance(data, str) and data in self.choices:
            return data
        raise serializers.ValidationError(f"Must be one of: {', '.join(self.choices)}.")


class Time(serializers.DateTimeField):
    """In UTC, unless `keeps_offset` is set."""

    def __init__(self, *, keeps_offset: bool = False, **options: Any) -> None:
        self.keeps_offset = keeps_offset
        super().__init__(**options)

    def to_internal_value(self, value: Any) -> datetime:
        try:
            time = value if isinstance(value, datetime) else datetime.fromisoformat(value)
            if time.tzinfo is None:
                return time.replace(tzinfo=UTC)
            in_utc = time.astimezone(UTC)
            return time if self.keeps_offset else in_utc
        except (TypeError, ValueError, OverflowError):
            raise serializers.ValidationError(
                "Must be an ISO 8601 date or time, such as 2024-05-08 or 2024-05-08T13:56:00Z."
            ) from None


class Items(serializers.ListField):
    def __init__(self, child: Any, max_length: int = MAX_BATCH, min_length: int = 0, **options: Any) -> None:
        super().__init__(child=child, max_length=max_length, min_length=min_length, **options)

    def to_internal_value(self, data: Any) -> list[Any]:
        if not isinstance(data, list):
            raise serializers.ValidationError("Must be a list.")
        # Counted before any item is looked at, so that an oversized list is refused quickly.
        if not (self.min_length or 0) <= len(data) <= (self.max_length or 0):
            bounds = f"{self.min_length} to {self.max_length}" if self.min_length else f"at most {self.max_length}"
            raise serializers.ValidationError(f"Must have {bounds} items, not {len(data)}.")
        valid, problems = [], {}
        for index, item in enumerate(data):
            try:
                valid.append(self.child.run_validation(item))
            except serializers.ValidationError as error:
                problems[index] = error.detail
                if len(problems) == MOST_FIELDS_NAMED:
                    break
        if problems:
            raise serializers.ValidationError(cast(Any, problems))
        return valid
