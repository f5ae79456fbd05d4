"""The `ranked` strategy: each memory is picked on its own merit, and picks that are adjacent form a group."""

from gamemem.recall.budget import Size
from gamemem.recall.candidates import LINE_BREAK, MOST_MISSES, Candidates, Group, Selection


def select(candidates: Candidates, limit: int, room: Size) -> Selection:
    picks: dict[int, None] = {}  # a set that keeps its order, best first
    dropped: list[int] = []
    said = set()
    room += LINE_BREAK  # the last line has none
    for index in candidates.best_first():
        if len(picks) >= limit or len(dropped) >= MOST_MISSES:
            break
        if candidates.identity(index) in said:
            continue
        growth = _growth(candidates, picks, index)
        if growth.fits(room):
            said.add(candidates.identity(index))
            picks[index] = None
            room -= growth
        else:
            dropped.append(index)
    return Selection(_join_adjacent(candidates, picks), dropped=dropped)


def _growth(candidates: Candidates, picks: dict[int, None], index: int) -> Size:
    before, after = int(candidates.links.before[index]), int(candidates.links.after[index])
    growth = candidates.size(index, before if before in picks else None)
    if after in picks:
        growth += candidates.size(after, index) - candidates.size(after)
    return growth


def _join_adjacent(candidates: Candidates, picks: dict[int, None]) -> list[Group]:
    groups: list[Group] = []
    grouped: set[int] = set()
    for seed in picks:
        if seed in grouped:
            continue
        members = [seed]
        while (before := int(candidates.links.before[members[0]])) in picks:
            members.insert(0, before)
        while (after := int(candidates.links.after[members[-1]])) in picks:
            members.append(after)
        grouped.update(members)
        groups.append(Group(seed, members))
    return groups
