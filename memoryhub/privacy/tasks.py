from typing import Any

from memoryhub.core.jobs.runner import runs
from memoryhub.core.models import Job
from memoryhub.privacy.jobs import ERASE


@runs(ERASE)
def erase_player(job: Job) -> dict[str, Any]:
    from memoryhub.privacy.erasure import perform_erasure  # Most workers never need its libraries.

    return perform_erasure(job)
