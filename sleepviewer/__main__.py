"""The entry point."""

import gc
import sys

from sleepviewer.cli import main as run_command_line


def main() -> None:
    gc.set_threshold(100_000)  # loading makes many objects and no garbage
    if getattr(sys, "frozen", False):
        import multiprocessing

        multiprocessing.freeze_support()
        from sleepviewer.formats.scorings import sheet_process

        if sys.argv[1:] == [sheet_process.ARGUMENT]:
            sheet_process.main()
            return
    sys.exit(run_command_line(sys.argv[1:]))


if __name__ == "__main__":
    main()
