import shutil
from pathlib import Path

from memoryhub.core.errors import InvalidParams

EXTENSION = Path(__file__).with_name("extension")
NAME = "MemoryHub"


def install(folder: Path) -> Path:
    """Replaces the files of an earlier version. Its settings are SillyTavern's to keep, and stay."""
    target = _extensions_in(folder) / NAME
    shutil.copytree(EXTENSION, target, dirs_exist_ok=True, copy_function=shutil.copyfile)
    return target


def _extensions_in(folder: Path) -> Path:
    for_all_users = folder / "public/scripts/extensions"
    if for_all_users.is_dir():
        return for_all_users / "third-party"
    for user in (folder, folder / "default-user"):
        if (user / "settings.json").is_file() and (user / "characters").is_dir():
            return user / "extensions"
    raise InvalidParams(
        f"{folder} is not SillyTavern's. Name the folder that holds its server.js, its data folder, "
        "or one user's folder in that."
    )
