"""Plain text from cells and feed entries that hold HTML."""

import html
import re

_BLOCK = re.compile(r"<p>|</(?:p|div|li|ul|ol|h[1-6]|td|tr|blockquote)>|<br ?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(#\d{2,6}|#[xX][0-9a-fA-F]{2,5}|[a-zA-Z]{2,8});")


def html_to_text(markup: str) -> str:
    """The text that a browser would show, with blank lines between paragraphs."""
    import html_text  # loads lxml, which most tables never need

    return str(html_text.extract_text(f"<div>{markup}</div>", guess_punct_space=True))


def without_markup(text: str) -> str:
    """A cell's text, reduced only if HTML lays it out. Prose that mentions a tag stays as it is."""
    if "<" in text and len(_BLOCK.findall(text)) > 1:
        return html_to_text(text)
    return without_entities(text)


def without_entities(text: str) -> str:
    """Scrapers leave &amp; and &#8217; behind. "AT&T" and "&copy=1" are not those."""
    if "&" not in text or "<" in text:
        return text
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
