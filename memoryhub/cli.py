"""The `memoryhub` command, which is also `manage.py`."""

import os
import sys
from typing import NoReturn

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import ManagementUtility, get_commands

STORAGE_FAILURE = 1
INVALID_INPUT = 2


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
    try:
        django.setup()
    except ImproperlyConfigured as error:
        _stop(str(error), INVALID_INPUT)
    except OSError as error:
        _stop(f"The data folder cannot be used ({error}). Set MEMORYHUB_DATA_DIR to a writable one.", STORAGE_FAILURE)

    name = sys.argv[1] if len(sys.argv) > 1 else "help"
    if name not in {*get_commands(), "help", "--help", "-h", "version", "--version"}:
        _stop(f"There is no command {name!r}. `memoryhub help` lists them.", INVALID_INPUT)
    ManagementUtility().execute()


def _stop(message: str, status: int) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(status)
