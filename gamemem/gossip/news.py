"""Whether a spoken line carries news, where the game has not said."""

from functools import cache

import numpy as np

from gamemem.knowledge.beliefs import Indexes, Mask
from gamemem.lore.similarity import can_read
from gamemem.retrieval.link import TERMS_OF_A_SHORT_ANSWER, TERMS_TO_STAND_ALONE
from gamemem.retrieval.signals.match import has
from gamemem.retrieval.visible import Signal, Visible
from memoryhub.search import scan
from memoryhub.search.embedder import Embedder
from memoryhub.search.words import Cue, is_unspaced

# Sentences, and not a fitted direction, so that they serve any model: a multilingual one too.
SMALL_TALK = (
    "Good morning to you.",
    "Hello there, how are you today?",
    "Fine weather we're having.",
    "Looks like rain again, and it's getting cold.",
    "That's a nice hat you have.",
    "What a sweet little cat.",
    "Thank you very much, that's kind of you.",
    "Goodbye, see you tomorrow. Take care.",
    "I'll have another drink, please.",
    "This soup is very good.",
    "Come in, sit down, mind the step.",
    "Yes, I suppose that is so.",
    "Not bad, can't complain. Busy day.",
    "That will be two coins.",
    "I'm tired, and my feet hurt.",
    "Just looking around.",
    "Sorry, excuse me.",
    "A bit windy out on the road.",
    "Farewell, friend, and good luck.",
    "The market is crowded this morning.",
)
NEWS = (
    "The captain was found dead last night.",
    "I saw him steal the money.",
    "She killed her husband.",
    "The bridge has collapsed.",
    "Soldiers are marching on the town.",
    "The mayor has been arrested.",
    "My daughter is getting married to the doctor.",
    "His brother has gone missing.",
    "I hid the key under the floor.",
    "I promise to pay you back by Friday.",
    "The old warehouse burned down.",
    "They found gold in the hills.",
    "I am leaving town for good.",
    "He is not who he says he is.",
    "I was at home the whole night.",
    "There is a fever in the next village.",
    "The ship came in and the price has doubled.",
    "Somebody has poisoned the wine.",
    "There is a new tax, and a curfew.",
    "A monster lives in the caves.",
    "I never told anyone, but I am very ill.",
)
# News has a cosine above 0 with the direction that leads from small talk to news.
# Small talk is short, so each term counts for this much more, up to so many.
LEANING_PER_TERM, MOST_TERMS = 0.009, 12
# Without a model that reads the language, only its length tells.
# It counts characters: few languages have a list of stop words. One of a script without spaces counts for several.
LENGTH_OF_NEWS, LENGTH_OF_AN_UNSPACED = 60, 2.5
LINES_TELLING_THE_LANGUAGE = 8


def answers(known: Visible) -> Mask:
    """By index: the lines that answer the one before, which is a question, or without which they say nothing."""
    corpus, spoken = known.corpus, known.read(known.arrays.facts.spoken)
    speakers, asks = known.read(corpus.speakers), has(known.read(corpus.cues), Cue.ENDS_ASKING)
    follows: Mask = ~known.arrays.timeline.opens_scene(known.rows, known.hops > 0) & spoken
    follows[1:] &= spoken[:-1] & (speakers[1:] != speakers[:-1])
    follows[1:] &= asks[:-1] | (known.read(corpus.text_lengths)[1:] < TERMS_TO_STAND_ALONE)
    return follows


def is_short(known: Visible) -> Mask:
    short: Mask = known.read(known.corpus.text_lengths) <= TERMS_OF_A_SHORT_ANSWER
    return short


def carries_news(known: Visible, lines: Indexes, is_answer: Mask, embedder: Embedder | None) -> Mask:
    """A question does not. An answer may through its question. A line that waits for its vector is not told yet."""
    corpus = known.corpus
    terms, states = known.read(corpus.text_lengths, lines), ~has(known.read(corpus.cues, lines), Cue.ENDS_ASKING)
    latest = " ".join(known.entry(line).text[:100] for line in lines[::-1][:LINES_TELLING_THE_LANGUAGE].tolist())
    if not (embedder and can_read(embedder, latest)):
        is_long: Mask = np.array([_is_long(known.entry(line).text) for line in lines.tolist()], bool)
        return states & is_long
    leaning, answering = _leaning(known, lines, embedder), is_answer.take(lines)
    together = (leaning[answering] + _leaning(known, lines[answering] - 1, embedder)) / 2
    leaning[answering] = np.maximum(leaning[answering], together)
    leaning += LEANING_PER_TERM * np.minimum(terms, MOST_TERMS)
    is_news: Mask = states & (answering | (terms >= TERMS_TO_STAND_ALONE)) & (leaning > 0)
    return is_news


def _is_long(text: str) -> bool:
    if len(text) >= LENGTH_OF_NEWS or text.isascii():
        return len(text) >= LENGTH_OF_NEWS
    return sum(LENGTH_OF_AN_UNSPACED if is_unspaced(character) else 1 for character in text) >= LENGTH_OF_NEWS


def _leaning(known: Visible, lines: Indexes, embedder: Embedder) -> Signal:
    corpus, leaning = known.corpus, np.full(len(lines), -1, np.float32)
    if (embedded := known.read(corpus.passage_counts, lines) > 0).any():
        vectors = corpus.vectors.values.take(known.read(corpus.first_passages, lines[embedded]), axis=0)
        leaning[embedded] = scan.cosines(vectors, _towards_news(embedder))
    return leaning


@cache
def _towards_news(embedder: Embedder) -> scan.Coarse:
    news, small_talk = (np.concatenate(list(embedder.embed_many(texts))).mean(axis=0) for texts in (NEWS, SMALL_TALK))
    return scan.coarsen((news - small_talk) / np.linalg.norm(news - small_talk))
