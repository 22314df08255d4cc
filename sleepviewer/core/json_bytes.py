"""JSON that may hold file names. Python spells the bytes of a name that are not UTF-8 as lone surrogates, which
msgspec refuses both ways."""

import re
from collections.abc import Callable
from typing import Any, Literal, TypeVar

import msgspec

T = TypeVar("T")
_SURROGATE = re.compile("[\ud800-\udfff]")
_MARK = "\N{REPLACEMENT CHARACTER}"
_MARKED_SURROGATE = re.compile(f"{_MARK}(D[89A-F][0-9A-F]{{2}})")
_Order = Literal["deterministic"] | None


def valid_text(text: str) -> str:
    """Return text that any output can hold, with a question mark for each lone surrogate."""
    return text.encode(errors="replace").decode()


def exported_json(value: object, enc_hook: Callable[[Any], Any] | None = None, order: _Order = None) -> bytes:
    """Return JSON for other programs, with names as `valid_text` gives them."""
    return _encode(value, valid_text, enc_hook, order)


def stored_json(value: object, enc_hook: Callable[[Any], Any] | None = None, order: _Order = None) -> bytes:
    """Return JSON from which `read_stored_json` gets each name back exactly, so that its file is found again."""
    return _encode(value, _marked, enc_hook, order)


def read_stored_json(content: bytes, kind: type[T], dec_hook: Callable[[type, Any], Any] | None = None) -> T:
    """Undo `stored_json`. Raises as `msgspec.json.decode` does."""
    if _MARK.encode() not in content:
        return msgspec.json.decode(content, type=kind, dec_hook=dec_hook)
    return msgspec.convert(_with_texts(msgspec.json.decode(content), _unmarked), kind, dec_hook=dec_hook, str_keys=True)


def _encode(value: object, mend: Callable[[str], str], enc_hook: Callable[[Any], Any] | None, order: _Order) -> bytes:
    try:
        return msgspec.json.encode(value, enc_hook=enc_hook, order=order)
    except UnicodeEncodeError:
        return msgspec.json.encode(_with_texts(msgspec.to_builtins(value, enc_hook=enc_hook, order=order), mend))


def _with_texts(value: object, change: Callable[[str], str]) -> object:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {_with_texts(key, change): _with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_texts(item, change) for item in value]
    return value


def _marked(text: str) -> str:
    return _SURROGATE.sub(lambda found: f"{_MARK}{ord(found[0]):04X}", text)


def _unmarked(text: str) -> str:
    return _MARKED_SURROGATE.sub(lambda found: chr(int(found[1], 16)), text)
