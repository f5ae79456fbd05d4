from feedback import embedding
from memoryhub.celery import BULK
from memoryhub.core.jobs.runner import runs
from memoryhub.core.jobs.worker import every
from memoryhub.core.models import Job


@runs(embedding.EMBED)
def embed_outcomes(job: Job) -> None:
    slices = [embedding.embed_some(job.world_id, kind) for kind in embedding.KINDS]
    if embedding.ROWS_PER_JOB in slices:
        embedding.request_embedding(job.world_id)


@every(seconds=5, queue=BULK)
def follow_the_model() -> None:
    embedding.follow_the_model()
