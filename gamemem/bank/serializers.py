from gamemem.bank.bleed_rules import LONGEST_LABEL
from gamemem.games.calls import EverywhereQuery
from memoryhub.core.api.fields import Flag, Id, Number, Text, WholeNumber
from memoryhub.core.api.validation import Strict
from memoryhub.core.limits import MAX_BATCH, MAX_NAME


class ChannelMemory(Strict):
    label = Text(MAX_NAME, strip=True, help_text="Matched without regard to case.")  # type: ignore[assignment]
    content = Text()
    turn = WholeNumber(required=False, help_text="0 when absent.")


class BasicMemory(ChannelMemory):
    importance = Number(min_value=0, max_value=1, required=False, help_text="0.7 when absent.")
    category = Text(MAX_NAME, strip=True, required=False, help_text="Such as character, plot, boss or item.")


class BleedRequest(Strict):
    target = Id(required=False, help_text="The game to bleed into. Absent: a preview.")
    max_bleed = WholeNumber(0, MAX_BATCH, required=False, help_text="7 when absent.")
    preview = Flag(required=False, help_text="Only tells what would happen to `target`.")


class EntryQuery(EverywhereQuery):
    label = Text(LONGEST_LABEL, strip=True, help_text="Matched without regard to case.")  # type: ignore[assignment]
