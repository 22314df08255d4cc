"""`sleepviewer deidentify`"""

from pathlib import Path
from typing import Annotated

import typer

from sleepviewer.cli.console import print_notices, progress_bar
from sleepviewer.core import FormatError, Recording
from sleepviewer.formats.deidentify.folder import KnownNames, deidentify_folder
from sleepviewer.review.details import corrected_recording, typed_names
from sleepviewer.review.saved import saved_documents


def deidentify(
    folder: Annotated[Path, typer.Argument(help="The folder of recordings. Folders inside it are searched too.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new or empty folder for the copies.")],
    key: Annotated[Path | None, typer.Option(help="A new file for the key; by default beside that folder.")] = None,
) -> None:
    """Make coded copies of recordings, without names, dates or free text."""
    with progress_bar("Copying") as monitor:
        outcome = deidentify_folder(folder, output, key, monitor, _known_names)
    print(f"Coded copies in {output}: {len(outcome.copies)}")
    print(f"The key is {outcome.key}. It names the patients: keep it, and never send it with the copies.")
    print_notices(outcome.notices + outcome.failures)
    if outcome.failures:
        total = len(outcome.copies) + len(outcome.failures)
        raise FormatError(f"{len(outcome.failures)} of {total} files were not copied. {outcome.failures[0]}")


def _known_names(recording: Recording) -> KnownNames:
    documents = saved_documents(recording, skip_unreadable=True)
    return KnownNames(corrected_recording(recording, documents).patient, " ".join(typed_names(documents)))
