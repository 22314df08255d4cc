"""How a lab wants its reports to look."""

from msgspec import Struct


class Phrase(Struct, frozen=True):
    """A text that the lab's physicians use again and again."""

    title: str
    text: str


class ReportLayout(Struct, frozen=True, omit_defaults=True):
    address: str = ""
    logo_png: bytes = b""
    section_order: tuple[str, ...] = ()  # those that it does not name keep their usual place
    hidden_sections: tuple[str, ...] = ()
    phrases: tuple[Phrase, ...] = ()


class ReportStyle(Struct, frozen=True):
    """All that a lab sets for the report of a night."""

    heading: str = ""
    layout: ReportLayout = ReportLayout()


PLAIN_STYLE = ReportStyle()
