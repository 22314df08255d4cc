"""How often channel labels get the right kind.

    python benchmarks/channel_labels.py LABELS.tsv [--held-out | --seen]

The table has the columns label, unit, kind and source. Each label is judged among the others of its source. The
held-out third, chosen by a checksum of the label, was not looked at while the rules were written.
"""

import argparse
import csv
import zlib
from itertools import groupby
from pathlib import Path

from sleepviewer.core import Channel, Kind
from sleepviewer.formats.channels.labels import recognised
from sleepviewer.formats.channels.units import standard_unit


def judged(table: Path) -> list[tuple[str, str, Kind]]:
    """Return each label with its true and its recognised kind."""
    with table.open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["kind"] != "annotations"]
    channels = [
        channel
        for _, source in groupby(rows, key=lambda row: row["source"])
        for channel in recognised(
            [Channel(row["label"], 1, standard_unit(row["unit"]), Kind.UNKNOWN) for row in source]
        )
    ]
    return [(row["label"], row["kind"], channel.kind) for row, channel in zip(rows, channels, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--held-out", dest="parts", action="store_const", const={0}, default={0, 1, 2})
    parser.add_argument("--seen", dest="parts", action="store_const", const={1, 2})
    arguments = parser.parse_args()
    rows = [row for row in judged(arguments.table) if zlib.crc32(row[0].lower().encode()) % 3 in arguments.parts]
    wrong = [(label, true, found) for label, true, found in rows if true != found]
    for label, true, found in wrong:
        print(f"{label:20} is {true:16} but was taken for {found}")
    staged = sum(found in (Kind.EEG, Kind.EOG) for _, _, found in wrong)
    print(
        f"{len(rows) - len(wrong)} of {len(rows)} right ({1 - len(wrong) / len(rows):.1%}); {staged} wrongly EEG or EOG"
    )


if __name__ == "__main__":
    main()
