"""Kombu's filesystem transport, made safe against half-written messages, which crash its consumer.

It overrides Kombu's private `_put` and `_get`. The crash: https://github.com/celery/kombu/issues/1551
"""

import os
import time
import uuid
from functools import cached_property
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    @cached_property
    def folder(self) -> Path:
        folder = Path(self.transport_options["folder"])
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder

    @property
    def data_folder_in(self) -> str:
        return str(self.folder)

    @property
    def control_folder(self) -> Path:
        return self.folder

    def _put(self, queue: str, payload: Any, **_: Any) -> None:  # type: ignore[override]
        draft = self.folder / f"{time.time_ns()}_{uuid.uuid4().hex}.draft"
        try:
            draft.write_text(dumps(payload), encoding="utf-8")
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        # It is polled twenty times a second, and `glob` takes several times as long.
        for name in sorted(name for name in os.listdir(self.folder) if name.endswith(f".{queue}.msg")):  # noqa: PTH208
            file = self.folder / name
            try:
                content = file.read_bytes()
                # Of two consumers, only one can remove it.
                file.unlink()
                return loads(content)
            except (OSError, ValueError):
                continue
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
