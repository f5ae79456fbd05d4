"""All the journals of a world, for a search by meaning. It ignores visibility, so it is for staff alone."""

from collections.abc import Iterable

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.lookups import Exact

from gamemem.journal.embedding import JOURNAL
from gamemem.models import Game, MemoryPresence
from memoryhub.core.models import World
from memoryhub.search.corpus import embedding_text
from memoryhub.search.world_search import Scope


class _Journals(Scope[MemoryPresence]):
    def saying(self, text_hashes: Iterable[str]) -> QuerySet[MemoryPresence]:
        # Spelt so that SQLite starts from the index of texts, and does not walk through every game of the world.
        return _standing().filter(Exact(F("game__world") + 0, self.world_id), version__text_hash__in=text_hashes)


def all_journals(world: World) -> Scope[MemoryPresence]:
    def maybe_unembedded(embedder: str) -> Q:
        arrived = MemoryPresence.objects.filter(game=OuterRef("pk"), id__gt=OuterRef("embedded_through"))
        behind = Game.objects.filter(~Q(embedded_by=embedder) | Exists(arrived), world=world)
        beyond_the_mark = ~Q(game__embedded_by=embedder) | Q(id__gt=F("game__embedded_through"))
        return Q(game__in=behind) & beyond_the_mark

    return _Journals(
        world_id=world.pk,
        text_kind=JOURNAL.name,
        rows=_standing().filter(game__world=world),
        text_of=lambda presence: embedding_text(presence.version.speaker, presence.version.text),
        hash_field="version__text_hash",
        embed=JOURNAL.embed,
        maybe_unembedded=maybe_unembedded,
    )


def _standing() -> QuerySet[MemoryPresence]:
    present: QuerySet[MemoryPresence] = MemoryPresence.objects.filter(until=None, version__retracted=False)
    return present.select_related("version", "game")
