"""Plain text from cells and feed entries that hold HTML."""

import html
import re

_ELEMENT = re.compile(
    r"</(p|div|a|span|li|ul|ol|h[1-6]|b|i|em|strong|td|tr|blockquote|figure)>|<br ?/?>|<p>|<img\s",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(#\d{2,6}|#[xX][0-9a-fA-F]{2,5}|[a-zA-Z]{2,8});")


def html_to_text(markup: str) -> str:
    """The text that a browser would show, with blank lines between paragraphs."""
    import html_text  # loads lxml, which most tables never need

    return str(html_text.extract_text(f"<div>{markup}</div>", guess_punct_space=True))


def without_markup(text: str) -> str:
    """A cell's text, reduced only if it is plainly HTML: "a <b" and "AT&T" stay."""
    if "<" in text and _ELEMENT.search(text):
        return html_to_text(text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
