"""Importing an uploaded file after a preview, and exporting the world."""

from dataclasses import replace
from typing import Any

from django import forms
from django.http import HttpResponseBase

from memoryhub.core.errors import HubError
from memoryhub.dashboard.audit import Subject
from memoryhub.dashboard.forms import HubForm, Suggesting, in_words
from memoryhub.dashboard.models import Role
from memoryhub.dashboard.pages.base import Context, WorldPage, action, download
from memoryhub.dashboard.suggestions import game_names, npc_ids, refuse_misspelt_npc
from memoryhub.transfer.options import OptionRules, Options
from memoryhub.transfer.services import import_file
from memoryhub.transfer.uploads import start_import
from memoryhub.transfer.world.writing import export_world


class ImportForm(HubForm):
    serializer = OptionRules

    file = forms.FileField(help_text="Recognised by its content. At most 64 MiB.")
    game = Suggesting("games", required=False, help_text="For a chat, or a text that is a journal.")
    npc = Suggesting(
        "npcs", label="NPC", required=False, help_text="Whom a card replaces, or who alone knows a lorebook."
    )
    user = forms.CharField(label="Player's name", required=False, help_text="What {{user}} stands for.")

    def payload(self) -> Context:
        return {name: value for name, value in super().payload().items() if name != "file"}


def counts_of(report: Context) -> list[tuple[str, int]]:
    return [(kind.replace("_", " "), count) for kind, count in report.items() if type(count) is int and count]


class TransferPage(WorldPage):
    """The file stays in the browser between the preview and the import, so an abandoned preview leaves nothing."""

    template = "dashboard/transfer.html"
    title = "Import and export"
    section = "transfer"

    def context(self) -> Context:
        return {"form": self.form(ImportForm), "npcs": npc_ids(self.world), "games": game_names(self.world)}

    @action(Role.ADMIN, repeatable=True)
    def preview_import(self) -> HttpResponseBase:
        try:
            file, options = self._upload()
            report = import_file(self.world.name, file, replace(options, dry_run=True))
        except HubError as error:
            return self.show(error.status, refusal=in_words(error, self.submitted.values()))
        return self.show(report=report, counts=counts_of(report))

    @action(Role.ADMIN, atomic=False)
    def start_import(self) -> HttpResponseBase:
        job = start_import(self.world, *self._upload())
        self.record("imported a file", Subject("its job", f"jobs/{job.pk}/"))
        return self.done("The file is being imported.", self.url("job", job.pk))

    @action(Role.ADMIN, repeatable=True)
    def export_world(self) -> HttpResponseBase:
        self.record("exported the world")
        return download(export_world(self.world), f"{self.world.name}.jsonl", "application/jsonl")

    def _upload(self) -> tuple[Any, Options]:
        form = self.sent(ImportForm)
        options = form.valid()
        refuse_misspelt_npc(self.world, "npc", options.get("npc"))
        return form.cleaned_data["file"], Options(**options, file_name=form.cleaned_data["file"].name)
