"""The `settings` command."""

from pathlib import Path
from typing import Annotated

import msgspec
from typer import Option

from sleepviewer.core import SleepviewerError
from sleepviewer.core.lab_folder import named_lab_folder
from sleepviewer.review.joining_lab import EmptyLabFolder, found_lab, join_lab, leave_lab, restore_lab
from sleepviewer.review.settings import Settings, load_settings, settings_path


def settings(
    join: Annotated[Path | None, Option(help="Take the lab's settings from this folder from now on.")] = None,
    share: Annotated[Path | None, Option(help="Give this login's settings to a folder that has none.")] = None,
    leave: Annotated[bool, Option("--leave", help="Go back to this login's own settings.")] = False,
    restore: Annotated[bool, Option("--restore", help="Replace the lab's damaged file by its backup.")] = False,
) -> None:
    """Show whose settings are in use, or join a lab's folder."""
    if sum(map(bool, (join, share, leave, restore))) > 1:
        raise SleepviewerError("give only one of --join, --share, --leave and --restore")
    if join:
        try:
            join_lab(join)
        except EmptyLabFolder as error:
            raise SleepviewerError(f"{error}; --share gives it this login's") from error
    elif share:
        found_lab(share)
    elif leave:
        leave_lab()
    elif restore:
        _restore()
    _print(load_settings())


def _restore() -> None:
    folder = named_lab_folder()
    if not folder:
        raise SleepviewerError("this login has joined no lab's folder")
    restore_lab(folder)


def _print(current: Settings) -> None:
    folder = named_lab_folder()
    print(f"The lab's settings, in {folder}" if folder else f"This login's own settings, in {settings_path()}")
    usual = msgspec.structs.asdict(Settings().rules)
    for name, value in msgspec.structs.asdict(current.rules).items():
        if name == "hypopnea_rule" or value != usual[name]:
            print(f"{name}: {value}")
    print(f"Model: {current.model_folder or 'the one that ships'}")
    print(f"Outbox: {current.outbox_folder or 'none'}")
