"""Gives each request an id, and counts and logs it by its route, never by its path."""

import logging
import re
import secrets
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from prometheus_client import CollectorRegistry, Histogram

from memoryhub.logs import request_id

log = logging.getLogger("memoryhub.requests")

ACCEPTED_ID = re.compile(r"[A-Za-z0-9_.:-]{1,64}")
METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
REQUESTS = CollectorRegistry()
REQUEST_SECONDS = Histogram(
    "memoryhub_request_seconds",
    "Time spent on a request.",
    ["method", "route", "status"],
    buckets=(0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 1, 5),
    registry=REQUESTS,
)

Respond = Callable[[HttpRequest], HttpResponseBase]


def observe_requests(respond: Respond) -> Respond:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        given = request.META.get("HTTP_X_REQUEST_ID", "")
        # Not reset afterwards: Django logs a failed response once the middleware has returned.
        request_id.set(given if ACCEPTED_ID.fullmatch(given) else secrets.token_hex(8))
        started = time.perf_counter()
        response = respond(request)
        seconds = time.perf_counter() - started
        method = request.method if request.method in METHODS else "other"
        route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
        REQUEST_SECONDS.labels(method, route, response.status_code).observe(seconds)
        log.info("%s %s %d %.1f ms", method, route, response.status_code, 1000 * seconds)
        response["X-Request-ID"] = request_id.get()
        return response

    return middleware
