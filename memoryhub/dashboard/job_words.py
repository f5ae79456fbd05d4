"""A job as staff read it."""

from gamemem.bank.bleed import BLEED
from gamemem.journal.distil_requests import DISTIL
from memoryhub.core.models import Job
from memoryhub.privacy.jobs import ERASE
from memoryhub.transfer.jobs import IMPORT

UPKEEP = {
    "embed_journal": "Embedding a game's memories",
    "embed_lore": "Embedding lore",
    "embed_outcomes": "Embedding feedback",
    "index": "Filling the search index",
    "forget_vectors": "Cleaning the search index",
    "drop_collection": "Cleaning the search index",
}


def title_of(job: Job) -> str:
    payload = job.payload
    if job.kind == BLEED.name and "target" in payload:
        return f"Bleed from {payload['source'][0]} into {payload['target'][0]}"
    if job.kind == DISTIL.name and "game" in payload:
        return f"Distilling {payload['game'][0]}"
    if job.kind == IMPORT.name:
        return f"Import of {payload.get('file') or 'a file'}"
    return "Erasure of a player" if job.kind == ERASE.name else UPKEEP.get(job.kind, job.kind.capitalize())


def can_be_retried(job: Job) -> bool:
    """An import's file is deleted when its job ends."""
    return job.status == Job.Status.FAILED and job.kind != IMPORT.name
