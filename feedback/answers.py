"""Feedback: how an episode turned out for a player."""

import uuid
from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from feedback import rows
from feedback.models import Feedback, domain_in_words
from memoryhub.core.errors import InvalidParams, NotFound
from memoryhub.core.models import World
from memoryhub.core.worlds import locking_world
from memoryhub.search import world_search
from memoryhub.search.vectors import hash_text

DOMAIN_LISTS = ("domains_improved", "domains_worsened")


def record_feedback(world: World, fields: Mapping[str, Any], *, answer_id: str | None = None) -> Feedback:
    """`fields` are a valid `NewFeedback`. Without a player, `answer_id` says which answer this one corrects."""
    answer = build_answer({**fields, "answer_id": answer_id or uuid.uuid4().hex})
    with locking_world(world.pk):
        earlier = Feedback.objects.filter(world=world, answer_id=answer.answer_id).first()
        if problems := domain_problems(domains_for(world, earlier), fields):
            raise InvalidParams.of(problems)
        rows.store(world, Feedback, [answer])
        return Feedback.objects.get(world=world, answer_id=answer.answer_id)


def remove_feedback(world: World, answer_id: str) -> None:
    if not rows.remove(world, Feedback.objects.filter(answer_id=answer_id)).rows:
        raise NotFound(f"There is no answer {answer_id!r} in this world.")


def domains_for(world: World, earlier: Feedback | None) -> list[str]:
    """A correction may keep a domain that the world has dropped since."""
    chosen = [domain for name in DOMAIN_LISTS for domain in getattr(earlier, name, ())]
    return list(dict.fromkeys([*world.feedback_domains, *chosen]))


def build_answer(fields: Mapping[str, Any]) -> Feedback:
    created_at = fields.get("created_at") or timezone.now()
    answer = Feedback(**{"created_at": created_at, "updated_at": created_at, **fields})
    if answer.player:
        answer.answer_id = answer_id_of(answer.episode_id, answer.player)
    for name in DOMAIN_LISTS:
        setattr(answer, name, list(dict.fromkeys(getattr(answer, name))))
    return answer


def answer_id_of(episode_id: str, player: str | None) -> str:
    """A player has one answer for an episode. So has the link that came with a trajectory without a player."""
    return hash_text(f"{episode_id} {player or ''}")


def list_feedback(world: World, filters: Mapping[str, str]) -> QuerySet[Feedback]:
    return Feedback.objects.filter(world=world, **{k: filters[k] for k in ("episode_id", "player") if k in filters})


def similar_feedback(world: World, text: str, *, count: int, player: str | None) -> world_search.Found[Feedback]:
    return world_search.search(rows.visible_to(world, Feedback, player), text, count)


def domain_problems(domains: list[str], fields: Mapping[str, Any]) -> dict[str, str]:
    """What is wrong with an answer's two lists of domains, by field."""
    problems = {
        name: f"{domain!r} is not one of this world's domains: {', '.join(domains) or 'none'}."
        for name in DOMAIN_LISTS
        for domain in fields.get(name, ())
        if domain not in domains
    }
    if both := sorted(set(fields.get("domains_improved", ())) & set(fields.get("domains_worsened", ()))):
        problems.setdefault(
            "domains_worsened", f"Cannot be both improved and worsened: {domain_in_words(', '.join(both))}."
        )
    return problems
