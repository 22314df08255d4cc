"""EDF and BDF files put together byte by byte, so that any field can be as odd as a test needs."""

import numpy as np

from sleepviewer.formats.edf.header import MAIN_FIELDS, SIGNAL_FIELDS


def signal(label="EEG C4-M1", samples=10, **fields):
    """By default a digital step is one microvolt."""
    ranges = {"physical_min": -32768, "physical_max": 32767, "digital_min": -32768, "digital_max": 32767}
    return {"label": label, "samples": samples, "unit": "uV", **ranges, **fields}


def stamps(onsets_s, entries=None):
    """Return each record's annotation bytes: its time stamp, and then `entries[record]`."""
    return [f"+{onset}\x14\x14\0".encode() + (entries or {}).get(at, b"") for at, onset in enumerate(onsets_s)]


def edf_bytes(signals=None, records=4, notes=(), bdf=False, first_value=0, **fields):
    """Sample n of signal s is `first_value` + 1000 s + n. `notes` holds a list of rows for each annotation signal."""
    width = 3 if bdf else 2
    signals = [signal()] if signals is None else signals
    records = len(notes[0]) if notes else records
    columns = []
    for position, one in enumerate(signals):
        values = first_value + 1000 * position + np.arange(records * one["samples"])
        columns.append(values.astype("<i4").view(np.uint8).reshape(-1, 4)[:, :width].reshape(records, -1))
    for rows in notes:
        samples = max(map(len, rows)) // width + 1
        signals = [*signals, signal(f"{'BDF' if bdf else 'EDF'} Annotations", samples, unit="")]
        columns.append(np.array(rows, f"S{samples * width}").view(np.uint8).reshape(records, -1))
    main = {
        "version": b"\xffBIOSEMI" if bdf else "0",
        "patient": "X X X X",
        "date": "14.03.24",
        "time": "22.30.00",
        "header_bytes": 256 * (len(signals) + 1),
        "reserved": "EDF+C" if notes else "",
        "record_count": records,
        "record_s": 1,
        "signal_count": len(signals),
    }
    return _block(MAIN_FIELDS, [main | fields]) + _block(SIGNAL_FIELDS, signals) + np.hstack(columns).tobytes()


def _block(widths, items):
    values = ((item.get(name, ""), width) for name, width in widths.items() for item in items)
    return b"".join((one if isinstance(one, bytes) else str(one).encode()).ljust(size)[:size] for one, size in values)
