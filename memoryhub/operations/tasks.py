from memoryhub.core.jobs.runner import runs
from memoryhub.core.jobs.worker import every
from memoryhub.core.models import Job
from memoryhub.operations.imports import uploads
from memoryhub.operations.privacy import erasure


@runs(erasure.ERASE)
def erase_player(job: Job) -> dict[str, int]:
    return erasure.perform_erasure(job)


runs(uploads.IMPORT)(uploads.perform_import)
every(seconds=60)(uploads.forget_leftovers)
