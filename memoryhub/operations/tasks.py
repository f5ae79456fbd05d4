from memoryhub.core.jobs.runner import runs
from memoryhub.core.models import Job
from memoryhub.operations.privacy import erasure


@runs(erasure.ERASE)
def erase_player(job: Job) -> dict[str, int]:
    return erasure.perform_erasure(job)
