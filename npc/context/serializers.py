from typing import Any

from rest_framework import serializers

from gamemem.recall.serializers import MAX_QUERIES, RecallOptions
from memoryhub.core.api.fields import Items, Text
from memoryhub.core.api.validation import Strict
from memoryhub.core.limits import MAX_NAME

MAX_MESSAGES = 50


class Message(Strict):
    speaker = Text(MAX_NAME, allow_blank=True, default="")
    text = Text()


class ContextRequest(RecallOptions):
    messages = Items(Message(), max_length=MAX_MESSAGES, default=list, help_text="The dialogue so far, latest last.")
    queries = Items(Text(), MAX_QUERIES, min_length=1, required=False, help_text="Absent: formed from `messages`.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs["messages"] and "queries" not in attrs:
            raise serializers.ValidationError({"messages": f"Must have 1 to {MAX_MESSAGES} items without `queries`."})
        return attrs
