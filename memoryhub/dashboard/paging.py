"""Pages of a list, without counting it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

PAGE_SIZE = 50
MOST_COUNTED = 999


@dataclass(frozen=True)
class Listing:
    rows: list[Any]
    previous: int | None
    next: int | None


def listing(
    request: HttpRequest, rows: QuerySet[Any] | Sequence[Any], size: int = PAGE_SIZE, parameter: str = "page"
) -> Listing:
    asked = request.GET.get(parameter, "")
    number = int(asked) if re.fullmatch(r"[1-9][0-9]{0,6}", asked) else 1
    found = list(rows[(number - 1) * size : number * size + 1])
    return Listing(found[:size], number - 1 or None, number + 1 if len(found) > size else None)


def rough_count(*lists: QuerySet[Any]) -> str:
    """For a badge: blank for none, and it stops counting at "999+"."""
    count = sum(rows.order_by().values("pk")[: MOST_COUNTED + 1].count() for rows in lists)
    return f"{MOST_COUNTED}+" if count > MOST_COUNTED else str(count or "")
