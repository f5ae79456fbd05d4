"""What a world's name and every other ID may look like."""

import re
from dataclasses import dataclass

from memoryhub.core.errors import InvalidParams


@dataclass(frozen=True)
class IdRule:
    pattern: str
    explanation: str

    def allows(self, value: str) -> bool:
        return re.fullmatch(self.pattern, value) is not None

    def check(self, field: str, value: str) -> str:
        if not self.allows(value):
            raise InvalidParams.of({field: self.explanation})
        return value


WORLD = IdRule(
    r"(?!\.+$)[A-Za-z0-9_.-]{1,64}",
    "Must be 1 to 64 letters (A-Z, a-z), digits or _.- and not only dots.",
)
ID = IdRule(
    r"[A-Za-z0-9][A-Za-z0-9_.:-]{0,127}",
    "Must be an ID: 1 to 128 letters (A-Z, a-z), digits or _.:- that start with a letter or digit.",
)
EVERYONE = "*"
ID_OR_EVERYONE = IdRule(rf"(?:\*|{ID.pattern})", f'{ID.explanation} Or "*", for a narrator.')
