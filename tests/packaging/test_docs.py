import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
FOLDERS = [ROOT / name for name in ("docs", "resources", "benchmarks", "sleepviewer", "model_training", "packaging")]
PAGES = [*ROOT.glob("*.md"), *(page for folder in FOLDERS for page in folder.rglob("*.md"))]
SOURCES = [*ROOT.glob(".ci/*"), *(source for folder in FOLDERS for source in folder.rglob("*.py"))]


@cache
def blocks_of(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def inline_parts(page):
    return [part for block in blocks_of(page) for part in block.children or ()]


def anchors_of(page):
    """As GitHub spells them."""
    blocks = blocks_of(page)
    headings = (blocks[place + 1].content for place, block in enumerate(blocks) if block.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, origin):
    address = urlsplit(link)
    if address.scheme:
        return True
    target = origin.parent / unquote(address.path) if address.path else origin
    return target.exists() and (not address.fragment or unquote(address.fragment) in anchors_of(target))


def test_every_link_and_picture_in_the_docs_leads_somewhere():
    links = [
        (page, part.attrs.get("href") or part.attrs["src"])
        for page in PAGES
        for part in inline_parts(page)
        if part.type in ("link_open", "image")
    ]
    dead = [f"{page.relative_to(ROOT)}: {link}" for page, link in links if not leads_somewhere(link, page)]
    assert links and not dead, "\n".join(dead)


def test_every_page_that_the_source_names_exists():
    named = [
        (source, link)
        for source in SOURCES
        if source.is_file()
        for link in re.findall(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", source.read_text("utf-8"))
    ]
    assert named
    assert [f"{source.name}: {link}" for source, link in named if not leads_somewhere(link, ROOT / "README.md")] == []


def test_every_file_that_the_architecture_names_exists():
    spans = [part.content for part in inline_parts(ROOT / "docs/architecture.md") if part.type == "code_inline"]
    paths = [span for span in spans if "/" in span]
    assert paths
    assert [path for path in paths if not (ROOT / "sleepviewer" / path).exists() and not (ROOT / path).exists()] == []
