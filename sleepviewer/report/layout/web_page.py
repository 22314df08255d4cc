"""Put a document on a web page."""

import base64

import jinja2

from sleepviewer.core.files import RESOURCES
from sleepviewer.report.layout import document as palette
from sleepviewer.report.layout.document import Document


def html_text(document: Document) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(RESOURCES / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    return environment.get_template("report.html").render(document=document, palette=palette)
