"""The figures that a signature stands under: kept at signing, and printed again whatever would be counted later."""

from dataclasses import replace

from msgspec import structs

from sleepviewer import __version__
from sleepviewer.analysis.results import NightResults
from sleepviewer.core.scoring import SignedFigures
from sleepviewer.indices.figure import EDITION, Figure, Figures, Grade, Part, PeriodFigures

RECOUNTED = "This review was signed before Sleepviewer kept the figures with a signature, so they were recounted."
_TOO_NEW = "the review was signed before Sleepviewer counted this"
_DIGITS = 4
_MOST_NAMED = 4


def figures_to_sign(results: NightResults) -> SignedFigures:
    """Return what a report says, without what is n/a."""
    figures = [figure for figure in results.figures if figure.value is not None]
    automatic = {f"{key}_automatic": figure.value for key, figure in results.automatic_odi.items()}
    values = {figure.key: figure.value for figure in figures} | automatic
    periods, estimate = (results.figures.night, *results.figures.split), results.estimate
    grades = _grades(results.figures)
    return SignedFigures(
        software=f"Sleepviewer {__version__}",
        values={key: round(value, _DIGITS) for key, value in values.items() if value is not None},
        counts={figure.key: figure.count for figure in figures if figure.unit == "/h" and figure.count},
        provisional=tuple(
            key for key, one in ({each.key: each for each in figures} | grades).items() if one.provisional
        ),
        classes={period.label: (period.severity, period.why_no_severity) for period in periods}
        | {key: (grade.name, grade.reason) for key, grade in grades.items()},
        incomplete=results.figures.incomplete,
        epoch_count=len(results.scoring.stages),
        caveats=results.figures.caveats,
        split_s=results.timeline.split_s,
        estimate=(estimate.per_hour, estimate.severity, estimate.sensors) if estimate else None,
        estimate_interval=estimate.interval if estimate else None,
        heart_rate_from_ecg=results.heart_rate_from_ecg,
        edition=EDITION,
    )


def as_signed(figures: Figures, signed: SignedFigures) -> Figures:
    """Put the signed values in place of a recount's. The events behind each figure stay the recount's."""

    def figure(counted: Figure) -> Figure:
        if counted.edition > signed.edition:
            return structs.replace(counted, value=None, denominator=_TOO_NEW, provisional=False, events=(), left_out=())
        value = signed.values.get(counted.key)
        words = counted.denominator if _is_same(counted.value, value) else "as it was signed"
        provisional, count = counted.key in signed.provisional, signed.counts.get(counted.key, 0)
        return structs.replace(counted, value=value, denominator=words, provisional=provisional, signed_count=count)

    def parts(counted: tuple[Part, ...]) -> tuple[Part, ...]:
        return tuple(map(part, counted))

    def part(counted: Part) -> Part:
        row = counted.setting
        if row:
            name, reason = signed.classes.get(row.grade_key, (None, "none was signed"))
            row = row._replace(grade=Grade(name, reason, row.grade_key in signed.provisional))
        return Part(counted.label, {name: figure(one) for name, one in counted.figures.items()}, row)

    def period(counted: PeriodFigures) -> PeriodFigures:
        severity, why_none = signed.classes.get(counted.label, (None, ""))
        return structs.replace(
            counted,
            figures={name: figure(one) for name, one in counted.figures.items()},
            severity=severity,
            why_no_severity=why_none,
            by_stage=parts(counted.by_stage),
            by_position=parts(counted.by_position),
            non_supine=counted.non_supine and parts((counted.non_supine,))[0],
            by_pressure=parts(counted.by_pressure),
        )

    night, split = period(figures.night), tuple(map(period, figures.split))
    return structs.replace(figures, night=night, split=split, incomplete=signed.incomplete, caveats=signed.caveats)


def results_as_signed(results: NightResults) -> NightResults:
    """Return a signed scoring's report as it was signed. A caveat says where it would now be counted otherwise."""
    signature = results.scoring.signature
    if not signature:
        return results
    if not signature.figures:
        return replace(results, figures=_with_caveat(results.figures, RECOUNTED))
    signed = signature.figures
    figures = as_signed(results.figures, signed)
    differences = _differences(results.figures, signed) if results.timeline.signals else []
    if differences:
        more = f", and {len(differences) - _MOST_NAMED} more" if len(differences) > _MOST_NAMED else ""
        caveat = f"The figures are as signed, by {signed.software}. Counted now, some would differ: "
        figures = _with_caveat(figures, f"{caveat}{'; '.join(differences[:_MOST_NAMED])}{more}.")
    if len(results.scoring.stages) > signed.epoch_count:
        figures = _with_caveat(
            figures, f"The recording has grown since its first {signed.epoch_count} epochs were signed."
        )
    automatic = {
        figure.key: structs.replace(
            figure, value=signed.values[f"{figure.key}_automatic"], denominator="as it was signed"
        )
        for figure in figures
        if f"{figure.key}_automatic" in signed.values
    }
    estimate = signed.one_sensor_estimate
    from_ecg = signed.heart_rate_from_ecg
    return replace(results, figures=figures, automatic_odi=automatic, estimate=estimate, heart_rate_from_ecg=from_ecg)


def _grades(figures: Figures) -> dict[str, Grade]:
    rows = (part.setting for part in figures.breathing_periods[-1].by_pressure)
    return {row.grade_key: row.grade for row in rows if row}


def _with_caveat(figures: Figures, caveat: str) -> Figures:
    return structs.replace(figures, caveats=(caveat, *figures.caveats))


def _is_same(counted: float | None, signed: float | None) -> bool:
    return signed == (None if counted is None else round(counted, _DIGITS))


def _differences(now: Figures, signed: SignedFigures) -> list[str]:
    """Name each, those that a physician reads first before the rest."""
    every = {figure.key: figure for figure in (*now.main, *now)}
    found = [
        f"{figure.label} {figure.text}, signed as {structs.replace(figure, value=signed.values.get(key)).text}"
        for key, figure in every.items()
        if figure.edition <= signed.edition and not _is_same(figure.value, signed.values.get(key))
    ]
    for period in (now.night, *now.split):
        severity, _ = signed.classes.get(period.label, (None, ""))
        if period.severity != severity:
            which = "the class" if period is now.night else f"the {period.label.lower()} class"
            found.insert(0, f"{which} {period.severity or 'withheld'}, signed as {severity or 'withheld'}")
    return found + [f"{key} n/a" for key in signed.values if key not in every and not key.endswith("_automatic")]
