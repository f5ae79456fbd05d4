"""One call for the prompt: all that an NPC knows that bears on the dialogue, within a budget."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NotRequired, TypedDict

from gamemem.bank.storage import read_bank
from gamemem.dialogue.memories import Wanted, choose_memories
from gamemem.dialogue.moment import Dialogue, Message
from gamemem.games.revisions import GameRef
from gamemem.knowledge.viewer import viewer_of
from gamemem.prompt.block import Line, PromptBlock
from gamemem.prompt.budget import Size, estimate_tokens
from gamemem.prompt.layouts import MARKER
from gamemem.prompt.lines import gist
from gamemem.recall.known import Known
from gamemem.recall.loading import current_arrays
from gamemem.recall.lore import FoundLore, lore_lines, search_lore
from gamemem.recall.regard import RegardReply, present_regard, regard_for, regard_in_words
from gamemem.recall.replies import Found, Trace, empty_trace
from gamemem.recall.search import Questions, Search
from memoryhub.core.errors import InvalidParams
from npc.context import entries
from npc.context.queries import form_questions
from npc.context.sections import Sections, sections_of
from npc.context.serializers import PARTS
from npc.records.reading import BOUNDARY, find_npc, records_for

DEFAULT_TOKENS = 1000
# Of the room after the persona and the encounter, the bank and lore have first call on this share; memories get the
# rest, and what they leave goes back.
BACKGROUND_SHARE = 2 / 3
UNSETTLED_SHARE = 1 / 4
MOST_REASONS = 3


class ContextReply(TypedDict):
    text: str
    tokens: int
    queries: list[str]
    sections: Sections
    pending: int
    warnings: list[str]
    trace: NotRequired[Trace]


def build_context(ref: GameRef, request: Mapping[str, Any]) -> ContextReply:
    """`request` is a valid `ContextRequest`, and may also have a viewer's `leaving_out`."""
    return _Context(ref, request).reply()


class _Context:
    def __init__(self, ref: GameRef, request: Mapping[str, Any]) -> None:
        """Reads all but the journal, so that the game's arrays are held only while they are needed."""
        self._ref, self._request = ref, request
        self._parts = parts = request.get("include", PARTS)
        self._block = _empty_block(request, has_boundary="boundary" in parts)
        questions = Questions(request["queries"]) if "queries" in request else form_questions(request["messages"])
        said = [message["text"] for message in reversed(request["messages"])]
        self._viewer = viewer = viewer_of(ref.world.pk, request)
        self._search = Search.of(questions, viewer, request, said)
        self._game = game = ref.find()
        # The bank and an encounter have no turn, so they may tell what a flashback must not know.
        self._is_flashback = viewer.before_turn is not None
        self._public, self._encounters = records_for(ref.world, game, viewer)
        self._bank = read_bank(game if "bank" in parts and not self._is_flashback else None)
        self._lore = search_lore(ref.world, game, self._search) if "lore" in parts else FoundLore()
        self._regards: dict[str, RegardReply | None] = {}
        self._name_of = cache(self._display_name)

    def reply(self) -> ContextReply:
        with current_arrays(self._game, self._search.model) as arrays:
            known = Known(arrays, arrays.visible_to(self._viewer))
            found, dropped = self._fill_block(known)
            warnings = list(self._warnings(known))
        text = self._block.text()
        reply = ContextReply(
            text=text,
            tokens=estimate_tokens(text),
            queries=[query.text for query in self._search.queries],
            sections=sections_of(self._block, found.groups, self._regards, is_party=self._viewer.is_party),
            pending=found.pending + self._lore.pending,
            warnings=warnings,
        )
        if self._search.explain:
            trace = found.trace or empty_trace(self._search.queries)
            reply["trace"] = {**trace, "dropped_entries": [line.text for line in dropped]}
        return reply

    def _fill_block(self, known: Known) -> tuple[Found, list[Line]]:
        """Returns the memories, and the other lines for which there was no room."""
        block = self._block
        public = self._public if "persona" in self._parts else None
        essentials = [entries.of_persona(public)] if public else []
        essentials += self._of_players(known) if "encounter" in self._parts else []
        dropped = block.offer(offer.line for offer in essentials)
        # Nothing takes the room of the persona or the encounter.
        share = 0 if dropped else 1

        lore = lore_lines(self._lore, self._search, MARKER, block.room_in("lore"))
        background = entries.background(public, self._bank, lore, essentials)
        room_for_unsettled = block.room_in("memories") * (share * UNSETTLED_SHARE)
        waiting = set(block.offer((offer.line for offer in background), share * BACKGROUND_SHARE))

        found = Found([], [], 0, None)
        if "memories" in self._parts:
            stated = entries.stated_by(o for o in (*essentials, *background) if block.has_whole(o.line))
            room = block.room_in("memories") * share
            wanted = Wanted(room, room_for_unsettled, self._request["fill"], stated, self._name_of)
            found = choose_memories(known, self._search, self._dialogue(), wanted)
            block.offer(Line("memories", text) for text in found.lines)

        block.restore_cut_lines()
        if waiting:
            memories = [memory for group in found.groups for memory in group["memories"]]
            recalled = {gist(memory["text"]) for memory in memories if memory["kind"] != "claim"}
            dropped += block.offer((o.line for o in background if o.line in waiting and o.gist not in recalled), share)
        return found, dropped

    def _of_players(self, known: Known) -> Iterator[entries.Offer]:
        viewer = self._viewer
        for player_ids, encounter in zip(viewer.party, self._encounters, strict=True):
            player, in_words = player_ids[0], None
            self._regards[player] = None
            if viewer.npc_ids:
                regard = regard_for(known, viewer.npc_ids, player_ids)
                self._regards[player] = present_regard(known, regard, MOST_REASONS)
                in_words = regard_in_words(known, regard, self._name_of, is_party=viewer.is_party)
            standing = None if self._is_flashback else encounter
            yield from entries.of_player(standing, in_words, player if viewer.is_party else None)

    def _dialogue(self) -> Dialogue:
        request, viewer = self._request, self._viewer
        messages = [Message(message["speaker"], message["text"]) for message in request["messages"]]
        recorded_name = self._public["name"] if self._public else ""
        npc_name = request.get("npc_name") or recorded_name or next(iter(viewer.npc_ids), "")
        last_speaker = messages[-1].speaker if messages else ""
        player_name = last_speaker or (viewer.party[0][0] if len(viewer.party) == 1 else "")
        return Dialogue(messages, npc_name, player_name, viewer.player_ids, request.get("now"))

    def _display_name(self, npc: str) -> str | None:
        record = find_npc(self._ref.world, npc)
        return record.name if record else None

    def _warnings(self, known: Known) -> Iterator[str]:
        if self._game is None:
            yield f'The game "{self._ref.name}" is unknown: nothing has been written to it.'
        has_record = self._public or any(self._encounters)
        if self._viewer.npc_ids and not has_record and not known.read(known.arrays.people.witness_counts).any():
            yield f'The NPC "{self._viewer.npc}" is unknown: it has no record, and knows only what every NPC knows.'


def _empty_block(request: Mapping[str, Any], *, has_boundary: bool) -> PromptBlock:
    max_chars = request.get("max_chars")
    max_tokens = request.get("max_tokens", DEFAULT_TOKENS if max_chars is None else None)
    block = PromptBlock(entries.HEADINGS, Size.budget(max_chars, max_tokens))
    if has_boundary and block.offer([Line("boundary", BOUNDARY)]):
        short_of_chars = max_chars is not None and max_chars < len(BOUNDARY)
        field, least = ("max_chars", len(BOUNDARY)) if short_of_chars else ("max_tokens", estimate_tokens(BOUNDARY))
        raise InvalidParams.of({field: f"Must be at least {least}, to hold the boundary that opens every context."})
    return block
