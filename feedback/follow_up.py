"""The Follow-up form's page."""

import logging
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from feedback import answers, links, trajectories
from feedback.forms import FollowUpForm
from memoryhub.core.errors import NotFound, StorageUnavailable, is_database_failure

log = logging.getLogger(__name__)

# The address is the credential: no other site, shared cache or search engine may learn it.
HEADERS = {
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Robots-Tag": "noindex",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'",
}


# A forged request would need the link, and a CSRF cookie would shut out browsers that keep none.
@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def follow_up(request: HttpRequest, token: str) -> HttpResponse:
    try:
        response = _form_page(request, token)
    except links.AlteredLink:
        response = _problem_page(request, "altered", HTTPStatus.FORBIDDEN)
    except links.ExpiredLink:
        response = _problem_page(request, "expired", HTTPStatus.GONE)
    except links.WithdrawnLink:
        response = _problem_page(request, "withdrawn", HTTPStatus.GONE)
    except Exception as error:
        if not (isinstance(error, StorageUnavailable) or is_database_failure(error)):
            raise
        log.error("The database failed. %s", error)
        response = _problem_page(request, "unavailable", HTTPStatus.SERVICE_UNAVAILABLE)
    for name, value in HEADERS.items():
        response[name] = value
    return response


def _form_page(request: HttpRequest, token: str) -> HttpResponse:
    link = links.open_link(token)
    answer = link.answer()
    if "withdraw" in request.POST:
        if answer:
            with suppress(NotFound):
                answers.remove_feedback(link.world, answer.answer_id)
        return HttpResponseRedirect("?withdrawn")
    submitted = request.POST if request.method == "POST" else None
    form = FollowUpForm(
        answers.domains_for(link.world, answer), submitted, initial=answer.content() if answer else None
    )
    if form.is_valid():
        links.answer_link(token, form.cleaned_data)
        return HttpResponseRedirect("?saved")
    context: dict[str, Any] = {
        "form": form,
        "link": link,
        "decision": trajectories.find_trajectory(link.world, link.episode_id) or link.decision,
        "answer": answer,
        "just_withdrawn": answer is None and "withdrawn" in request.GET and not form.is_bound,
        "just_saved": answer is not None and "saved" in request.GET and not form.is_bound,
    }
    return render(request, "feedback/follow_up.html", context)


def _problem_page(request: HttpRequest, problem: str, status: HTTPStatus) -> HttpResponse:
    context = {"problem": problem, "unsaved_words": request.POST.get("unexpected_effects", "").strip()}
    return render(request, "feedback/problem.html", context, status=status)
