"""Bring the drafted sentences of an interpretation up to date, and leave the physician's own as they are."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

# Each sentence keeps the space or the line breaks before it.
_SENTENCE_END = re.compile(r"(?<=\.)(?=\s)|(?<=\S)(?=\s*\n)")
_VALUE = re.compile(r"\d+(?:\.\d+)?| \(provisional\)")


def redrafted(text: str, old_findings: str, new_findings: str) -> str:
    """Return `text` with each sentence that it has word for word from the old findings put as the new ones put it."""
    written, old = _SENTENCE_END.split(text), _SENTENCE_END.split(old_findings)
    successors = _successors(old, _SENTENCE_END.split(new_findings))
    origins = dict(_origins([each.strip() for each in written], [each.strip() for each in old]))
    result, lead = "", ""
    for place, sentence in enumerate(written):
        origin = origins.get(place)
        if origin is not None and sentence == old[origin] and successors[origin]:
            result, lead = result + successors[origin], ""
            continue
        # The physician's spacing stays, and a sentence that goes leaves its paragraph break to the next.
        lead = max(sentence.removesuffix(sentence.lstrip()), lead, key=lambda space: space.count("\n"))
        words = (sentence if origin is None else successors[origin]).lstrip()
        if words or origin is None:
            result, lead = result + lead + words, ""
    return result


def _successors(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """Return what takes the place of each old sentence: one, several or none."""
    old_shapes, new_shapes = ([_VALUE.sub("", each).strip() for each in sentences] for sentences in (old, new))
    changes = SequenceMatcher(None, old_shapes, new_shapes, autojunk=False).get_opcodes()
    successors = [""] * len(old)
    for _, old_from, old_to, new_from, new_to in changes:
        if old_to - old_from == new_to - new_from:
            successors[old_from:old_to] = new[new_from:new_to]
        elif old_to:
            successors[min(old_from, old_to - 1)] += "".join(new[new_from:new_to])
    return successors


def _origins(written: Sequence[str], old: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the place of each drafted sentence in the text, and in the old findings. A later pair is the surer."""
    for place, sentence in enumerate(written):
        if sentence and old.count(sentence) == 1:
            yield place, old.index(sentence)
    # The two periods of a split night can have a sentence in common.
    for place, origin, length in SequenceMatcher(None, written, old, autojunk=False).get_matching_blocks():
        yield from ((place + step, origin + step) for step in range(length) if old[origin + step])
