"""NPCs meet, and pass on what the others do not know."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from gamemem.cache.arrays import JournalArrays
from gamemem.cache.facts import NO_FACT
from gamemem.cache.loading import current_arrays
from gamemem.games.revisions import GameRef, changing
from gamemem.gossip import news
from gamemem.gossip.choice import Repertoire, choose_rumours
from gamemem.gossip.telling import Passed, Passing, check_amount, distinct_npcs, store_passings
from gamemem.knowledge.absence import away_in
from gamemem.knowledge.beliefs import Indexes, Mask
from gamemem.knowledge.state import standing_in
from gamemem.knowledge.viewer import Viewer
from gamemem.models import Game, Gossip, GossipPresence
from gamemem.prompt.times import Occasion
from gamemem.retrieval.signals import importance
from gamemem.retrieval.visible import Signal, Visible, visible_to
from gamemem.retrieval.weights import shipped
from memoryhub.core.identities.mutes import muted_ids
from memoryhub.core.ids import EVERYONE
from memoryhub.search import current_model
from memoryhub.search.corpus import embedding_text
from memoryhub.search.embedder import Embedder
from memoryhub.search.spoken_lines import embed_memory

ROUTINE = 0.1
# A spoken line whose given importance is no more than this is mere talk.
MERE_TALK = 0.3
# Without a given importance, what has happened this often is routine.
HABIT = 4
USUAL_IMPORTANCE = 0.5
MOST_LINES_EMBEDDED, LONGEST_LINE_EMBEDDED = 64, 500


def gossip(ref: GameRef, *, npcs: Sequence[str], limit: int, round_id: str | None, when: Occasion) -> list[Passed]:
    world, model, embedder = ref.world, current_model.identity(), current_model.embedder()
    distinct, muted = distinct_npcs(world.pk, npcs), muted_ids(world.pk)
    check_amount(limit * len(distinct) * (len(distinct) - 1))

    def choose(game: Game) -> list[Passing]:
        state, away = standing_in(game), away_in(game)
        viewers = {
            npc: Viewer(npc, npc_ids=ids, muted=muted, state=state)
            for npc, ids in distinct.items()
            if ids[0] not in away
        }
        if len(viewers) < 2:
            return []
        with current_arrays(game, model) as arrays:
            return list(_passings(arrays, viewers, limit, world.rumour_hops, embedder))

    # Loading and choosing may take seconds, for which other writers must not wait.
    as_read = ref.get()
    passings = choose(as_read)
    with changing(ref, create=False) as change:
        if round_id and GossipPresence.objects.now(change.game).filter(key=round_id).exists():
            return []
        if _state_of(change.game) != _state_of(as_read):
            passings = choose(change.game)
        if round_id:
            change.append(GossipPresence, {round_id: Gossip(world=world)})
        return store_passings(change, passings, when)


def _state_of(game: Game) -> tuple[object, ...]:
    return game.epoch, game.revision, game.deletions


def _passings(
    arrays: JournalArrays, viewers: Mapping[str, Viewer], limit: int, most_hops: int, embedder: Embedder | None
) -> Iterator[Passing]:
    """These viewers name no player, so they see nothing that is restricted to one."""
    knowledge = {npc: visible_to(viewer, arrays) for npc, viewer in viewers.items()}
    knowers = np.zeros(len(arrays.entries), np.int8)
    for known in knowledge.values():
        knowers[known.rows] += 1
    is_news = (knowers > 0) & (knowers < len(viewers))
    if embedder:
        _embed_latest_lines(arrays, is_news & ~arrays.secret.values, embedder)
    repertoires, questions = {}, {}
    for npc, known in knowledge.items():
        repertoires[npc], questions[npc] = _repertoire(known, viewers[npc], is_news.take(known.rows), embedder)

    told = set()
    for chosen, teller, listener in choose_rumours(repertoires, limit=limit, most_hops=most_hops):
        hearer = knowledge[listener]
        for row in (questions[teller].get(chosen, chosen), chosen):
            if (row, listener) not in told and (row == chosen or hearer.indexes_of(np.array(row)) == hearer.count):
                told.add((row, listener))
                teller_id = arrays.visibility.id_that_knows(row, viewers[teller].npc_ids)
                reply: Passed = {"memory": arrays.entries[row].id, "from": teller, "to": listener}
                yield Passing(reply, teller_id, viewers[listener].npc_ids[0])


def _embed_latest_lines(arrays: JournalArrays, among: Mask, embedder: Embedder) -> None:
    """So that a talk that has just ended need not wait for a worker."""
    waiting = np.flatnonzero(among & arrays.facts.spoken.values & ~arrays.embedded.values)[-MOST_LINES_EMBEDDED:]
    texts = {row: embedding_text(arrays.entries[row].speaker, arrays.entries[row].text) for row in waiting.tolist()}
    short = {row: text for row, text in texts.items() if len(text) <= LONGEST_LINE_EMBEDDED}
    arrays.set_vectors({row: embed_memory(embedder, text) for row, text in short.items()})


def _repertoire(
    known: Visible, viewer: Viewer, is_news: Mask, embedder: Embedder | None
) -> tuple[Repertoire, dict[int, int]]:
    """With the row of the line that each answers, by the answer's row."""
    is_free = ~known.read(known.arrays.secret) & ~_covered_by_a_lie(known, viewer)
    is_free[known.beliefs.outdated] = False
    # Its sources travel instead, with their facts, by which they can be covered up and outdated.
    is_free &= ~known.among(np.fromiter(known.arrays.facts.marked_sources, np.intp))
    is_answer = news.answers(known)
    lacks_its_question = is_answer & ~np.roll(is_free, 1)
    is_answer &= ~lacks_its_question
    weights = np.zeros(known.count, np.float32)
    if len(indexes := np.flatnonzero(is_news & is_free & ~(lacks_its_question & news.is_short(known)))):
        weights[indexes] = _importance_of(known, indexes, is_answer, embedder)
    may_tell = weights > np.float32(ROUTINE)
    answering = np.flatnonzero(is_answer & may_tell)
    questions = dict(zip(known.rows[answering].tolist(), known.rows[answering - 1].tolist(), strict=True))
    return Repertoire(known.rows, weights, known.hops, may_tell), questions


def _covered_by_a_lie(known: Visible, viewer: Viewer) -> Mask:
    """The truth of each fact about which this NPC keeps to a story, whoever that was told to."""
    arrays = known.arrays
    lies = arrays.people.lies_known_to(viewer.npc_ids)
    if not len(lies):
        return np.zeros(known.count, bool)
    standing, _ = arrays.known_to(replace(viewer, npc=EVERYONE, player=EVERYONE))
    facts = arrays.facts.numbers.values[np.intersect1d(lies, standing)]
    covered: Mask = np.isin(known.read(arrays.facts.numbers), facts[facts != NO_FACT]) & ~known.is_lie
    return covered


def _importance_of(known: Visible, indexes: Indexes, is_answer: Mask, embedder: Embedder | None) -> Signal:
    """0 for small talk. What is pinned, sets a fact or moves regard is never taken for that, nor for routine."""
    arrays = known.arrays
    matters = (known.read(arrays.facts.numbers, indexes) > 0) | known.read(arrays.pinned, indexes)
    matters |= known.read(arrays.moves_regard, indexes)
    given, is_line = known.read(arrays.importances, indexes), known.read(arrays.facts.spoken, indexes) & ~matters

    is_habit = known.copies.take(indexes) >= HABIT
    signs = importance.signs_of_routine(known, importance.term_counts(known))
    estimated = importance.estimate(signs, shipped()).take(indexes) * ~is_habit
    if (unmarked := is_line & np.isnan(given) & ~is_habit).any():
        carries = news.carries_news(known, indexes[unmarked], is_answer, embedder)
        estimated[unmarked] = np.maximum(estimated[unmarked], MERE_TALK) * carries
    given[is_line & (given <= np.float32(MERE_TALK))] = 0
    return np.where(np.isnan(given), np.maximum(estimated, USUAL_IMPORTANCE * matters), given)
