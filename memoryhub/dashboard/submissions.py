"""Makes a form act once, however often it is sent.

Django masks the CSRF token anew for each page, so the same fields with the same token are one submission.
"""

import hashlib
import json
from collections.abc import Sequence
from datetime import timedelta

from django.contrib import messages
from django.http import HttpRequest, HttpResponseRedirect
from django.utils import timezone

from memoryhub.core.transactions import write_transaction
from memoryhub.dashboard.models import Submission

KEPT_FOR = timedelta(days=2)
AGAIN = "That was sent twice, and done once."


def key_of(request: HttpRequest) -> str | None:
    if request.method != "POST" or "csrfmiddlewaretoken" not in request.POST:
        return None
    files = [(field, file.name, file.size) for field, file in request.FILES.items()]  # type: ignore[union-attr]
    sent = [request.user.pk, request.path, sorted(request.POST.lists()), files]
    return hashlib.sha256(json.dumps(sent).encode()).hexdigest()


def claim(key: str | None) -> bool:
    """False if it has been sent before. Should the other one still be under way, this waits for it."""
    with write_transaction():
        return key is None or Submission.objects.get_or_create(key=key)[1]


def release(key: str | None) -> None:
    if key:
        with write_transaction():
            Submission.objects.filter(key=key).delete()


def note_outcome(key: str | None, said: Sequence[tuple[int, str]], leads_to: str) -> None:
    if key:
        with write_transaction():
            Submission.objects.filter(key=key).update(said=list(said), leads_to=leads_to)


def repeat_outcome(request: HttpRequest, key: str | None) -> HttpResponseRedirect | None:
    """None if it is new."""
    earlier = Submission.objects.filter(key=key).first() if key else None
    if earlier is None:
        return None
    # After a double click, the first reply's messages may be waiting too.
    list(messages.get_messages(request))
    for level, text in [*earlier.said, (messages.INFO, AGAIN)]:
        messages.add_message(request, level, text)
    return HttpResponseRedirect(earlier.leads_to or request.path)


def forget_old() -> None:
    with write_transaction():
        Submission.objects.filter(at__lt=timezone.now() - KEPT_FOR).delete()
