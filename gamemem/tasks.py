from gamemem.journal import embedding
from gamemem.models import Game
from memoryhub.celery import BULK
from memoryhub.core.jobs.runner import runs
from memoryhub.core.jobs.worker import every
from memoryhub.core.models import Job


@runs(embedding.EMBED)
def embed_journal(job: Job) -> None:
    if embedding.embed_some(job.payload["game"]) == embedding.ROWS_PER_JOB:
        embedding.request_embedding(Game(pk=job.payload["game"], world_id=job.world_id))


@every(seconds=5, queue=BULK)
def follow_the_model() -> None:
    embedding.follow_the_model()
