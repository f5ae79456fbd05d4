"""When each scene was: how long ago, and how it stands to the meetings of these two and to a time that is named."""

from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from gamemem.cache.timeline import NO_NUMBER, number_in
from gamemem.knowledge.tellings import Heard
from gamemem.prompt.times import DAY, TURNS_IN_A_SCENE, Now, seconds_of
from gamemem.retrieval.link import Links
from gamemem.retrieval.visible import Signal, Signals, Visible
from memoryhub.core.offsets import offset_of
from memoryhub.search.reading.times import DAYS_IN_A_WEEK, Span, Weekday

LATEST_LOOKED_AT = 20
# A label's number that leaps further, or falls, does not count days.
LONGEST_LEAP = 400
# How fast a named time fades outside its span, in days. Without dates, which day it is now is a guess.
FADE, FADE_WITHOUT_DATES = 0.15, 0.7


def present_of(visible: Visible, given: datetime | None, label: str | None = None) -> Now:
    """Without a time from the game, it is that of the latest thing that the viewer saw or was told."""
    moments = visible.read(visible.arrays.timeline.seconds)
    latest = float(np.fmax.reduce(moments, initial=-np.inf))
    offset = visible.entry(int((moments == latest).argmax())).utc_offset if (has_dates := latest >= 0) else None
    tellings = [heard for index in np.flatnonzero(visible.hops).tolist() if (heard := visible.heard(index))]
    latest = max([latest, *(seconds_of(time) for time in {heard.occurred_at for heard in tellings} if time)])
    turns = [entry.turn for entry in visible.entries(slice(-LATEST_LOOKED_AT, None))]
    turns += [heard.turn for heard in tellings]
    turn = max((each for each in turns if each is not None), default=None)
    seconds = seconds_of(given) if given else latest if latest >= 0 else None
    labels = {label} if label else {heard.time_label for heard in tellings}
    day = max(map(number_in, labels), default=NO_NUMBER)
    # A `now` in UTC says nothing of where the game's days begin.
    return Now(seconds, offset_of(given) or offset or 0, turn, has_dates, None if day == NO_NUMBER else day)


def of_scenes(visible: Visible, links: Links, now: Now, named: Span | Weekday | None, meetings: Signal) -> Signals:
    """By scene. `meetings` says how much each one weighed between these two."""
    days = _days_by_dates(visible, links, now) if now.has_dates else _days_by_labels(visible, links, now)
    # A meeting is the last real one as far as those after it were routine.
    earlier, later = meetings.cumsum() - meetings, meetings.sum() - meetings.cumsum()
    is_real = 1 - np.exp(-2 * meetings)
    signals = {
        "age": np.log1p(days.max() - days, dtype=np.float32),
        "last meeting": is_real * np.exp(-1.5 * later),
        "recent meeting": is_real * np.exp(-0.3 * later),
        "first meeting": (meetings > 0) * np.exp(-2 * earlier),
        "since they met": np.exp(-1.5 * (later + meetings)),
    }
    if span := _span_of(named, now):
        signals["time named"] = _nearness(days, span, now)
    return signals


def of_tellings(visible: Visible, now: Now, named: Span | Weekday | None) -> Signal:
    """By memory: how near the time at which it was heard of is to the one that is named."""
    nearness = np.zeros(visible.count, np.float32)
    if (span := _span_of(named, now)) and len(hearsay := np.flatnonzero(visible.hops)):
        latest = int(visible.read(visible.arrays.timeline.label_numbers)[-1])
        today = latest + _days_since(latest, now) if latest != NO_NUMBER else now.day
        days = [_day_of(heard, now, today) for index in hearsay.tolist() if (heard := visible.heard(index))]
        nearness[hearsay] = _nearness(np.array(days), span, now)
    return nearness


def _day_of(heard: Heard, now: Now, today: int | None) -> float:
    if heard.occurred_at and now.seconds is not None:
        return (seconds_of(heard.occurred_at) + now.utc_offset) / DAY - (now.seconds + now.utc_offset) // DAY
    if today is not None and (number := number_in(heard.time_label)) != NO_NUMBER:
        return number - today + 0.5
    is_recent = heard.turn is not None and now.turn is not None and now.turn - heard.turn <= TURNS_IN_A_SCENE
    return 0.5 if is_recent else -np.inf


def _days_since(number: int, now: Now) -> int:
    """From the number in a label."""
    leap = 0 if now.day is None or number == NO_NUMBER else now.day - number
    return leap if 0 <= leap <= LONGEST_LEAP else 0


def _span_of(named: Span | Weekday | None, now: Now) -> Span | None:
    if isinstance(named, Weekday):
        today = int(((now.seconds or 0) + now.utc_offset) // DAY) % DAYS_IN_A_WEEK
        return named.latest(today) if now.has_dates else None
    return named


def _nearness(days: NDArray[np.float64], span: Span, now: Now) -> Signal:
    outside = np.maximum(span.start - days, days - span.end + 1e-6).clip(min=0)
    closeness = np.exp(-outside / (FADE if now.has_dates else FADE_WITHOUT_DATES))
    # The last second of the day before is not "today".
    return np.where(outside > 0, 0.6 * closeness, 1).astype(np.float32)


def _days_by_dates(visible: Visible, links: Links, now: Now) -> NDArray[np.float64]:
    """Counted from the midnight with which today began. An undated scene follows the dated one before it."""
    seconds = visible.read(visible.arrays.timeline.seconds, links.scene_starts)
    is_dated = ~np.isnan(seconds)
    dated_before = np.maximum.accumulate(np.where(is_dated, np.arange(len(seconds)), is_dated.argmax()))
    today = ((now.seconds or 0) + now.utc_offset) // DAY
    days: NDArray[np.float64] = (seconds.take(dated_before) + now.utc_offset) / DAY - today
    return days


def _days_by_labels(visible: Visible, links: Links, now: Now) -> NDArray[np.float64]:
    """The numbers in time labels count days. Without them, each scene is a day."""
    numbers = visible.read(visible.arrays.timeline.label_numbers, links.scene_starts)
    leaps = np.diff(numbers)
    is_counted = (numbers[1:] != NO_NUMBER) & (numbers[:-1] != NO_NUMBER) & (leaps >= 0) & (leaps <= LONGEST_LEAP)
    days = np.concatenate(([0], np.where(is_counted, leaps, 1).cumsum()))
    from_today: NDArray[np.float64] = days - days[-1] + 0.5 - _days_since(numbers[-1], now)
    return from_today
