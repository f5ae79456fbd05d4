from memoryhub.celery import BULK
from memoryhub.core.jobs.queue import JobKind
from memoryhub.core.worlds import WHOLE_WORLD

IMPORT = JobKind("import", queue=BULK, long_running=True, topic=WHOLE_WORLD)
