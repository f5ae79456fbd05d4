"""Outside data, which lives beside the checkout and not in it."""

import json
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"


def shared_file(name):
    if not (SHARED / name).exists():
        pytest.skip(f"needs ../shared/{name}, which is not part of the repository")
    return SHARED / name


def question_set(name):
    return [json.loads(line) for line in shared_file(f"recall/{name}.jsonl").read_bytes().splitlines()]
