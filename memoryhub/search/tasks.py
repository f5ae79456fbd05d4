from memoryhub.core.jobs.runner import runs
from memoryhub.core.jobs.worker import every
from memoryhub.core.models import Job
from memoryhub.search import index
from memoryhub.search.vectors import INDEX, Shelf


@runs(INDEX)
def index_shelf(job: Job) -> None:
    shelf = Shelf(job.world_id, job.payload["shelf"], job.payload["embedder"])
    if not index.send_some(shelf):
        shelf.request_indexing()


@every(seconds=30)
def repair_index() -> None:
    index.repair()
