from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponseBase

from memoryhub.core.errors import NotFound
from memoryhub.core.keys import create_key, hash_token, revoke_key
from memoryhub.core.models import ApiKey
from memoryhub.dashboard import audit
from memoryhub.dashboard.access import keys_of, worlds_of
from memoryhub.dashboard.forms import HubForm
from memoryhub.dashboard.models import Role
from memoryhub.dashboard.pages.base import Context, WorldPage, action
from memoryhub.dashboard.paging import listing


class KeyForm(HubForm):
    name = forms.CharField(help_text="What it is for, such as the server that will hold it.")
    read_only = forms.BooleanField(required=False, label="Read-only: it can recall, and cannot write")
    also = forms.MultipleChoiceField(label="Also for", required=False, widget=forms.CheckboxSelectMultiple)

    def __init__(self, *args: Any, others: list[str], **options: Any) -> None:
        super().__init__(*args, **options)
        also: Any = self.fields["also"]
        also.choices = [(name, name) for name in others]
        if not others:
            also.widget = forms.MultipleHiddenInput()


class KeysPage(WorldPage):
    template = "dashboard/keys.html"
    title = "Keys"
    section = "keys"

    def load(self) -> None:
        self.keys = keys_of(self.user, self.world)
        self.others = [world.name for world in worlds_of(self.user, Role.ADMIN).exclude(pk=self.world.pk)]

    def context(self) -> Context:
        keys = self.keys.prefetch_related("worlds").order_by("-pk")
        return {"listing": listing(self.request, keys), "form": self.form(KeyForm, others=self.others)}

    @action(Role.ADMIN)
    def create(self) -> HttpResponseBase:
        given = self.sent(KeyForm, others=self.others).valid()
        token = create_key(worlds=[self.world.name, *given["also"]], read_only=given["read_only"], name=given["name"])
        key = ApiKey.objects.get(token_hash=hash_token(token))
        audit.record_change_of_key(self.user.get_username(), "made a key", key)
        self.say(messages.SUCCESS, f"Made the key {key}. Its token was shown once: if you missed it, revoke the key.")
        # In this reply alone: a redirect would have to keep the token somewhere.
        return self.show(token=token, form=KeyForm(others=self.others))

    @action(Role.ADMIN)
    def revoke(self) -> HttpResponseBase:
        key = self.keys.filter(public_id=self.named("key")).first()
        if key is None:
            raise NotFound("You administer no such key.")
        audit.record_change_of_key(self.user.get_username(), "revoked a key", revoke_key(key.public_id))
        return self.done(f"Revoked {key}. It stopped working at once.")
