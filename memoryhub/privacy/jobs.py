from memoryhub.celery import BULK
from memoryhub.core.jobs.queue import JobKind
from memoryhub.core.worlds import WHOLE_WORLD

ERASE = JobKind("erase_player", queue=BULK, topic=WHOLE_WORLD)
