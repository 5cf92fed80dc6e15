"""Plain text from cells and feed entries that hold HTML."""

import html
import re
from typing import Any

_BLOCK = re.compile(r"<p>|</(?:p|div|li|ul|ol|h[1-6]|td|tr|blockquote)>|<br ?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(#\d{2,6}|#[xX][0-9a-fA-F]{2,5}|[a-zA-Z]{2,8});")
_PROSE_TAGS = (
    "a|abbr|article|b|big|blockquote|body|br|center|cite|code|div|em|figcaption|figure|font|h[1-6]"
    "|hr|html|i|img|li|mark|ol|p|pre|section|small|span|strong|sub|sup|u|ul"
)
_OTHER_TAGS = (
    "address|aside|audio|button|caption|col|colgroup|dd|del|details|dl|dt|embed|footer|form|head"
    "|header|iframe|input|ins|kbd|label|link|main|meta|nav|noscript|object|option|param|picture|q"
    "|s|script|select|source|strike|style|summary|svg|table|tbody|td|tfoot|th|thead|time|title|tr"
    "|tt|video|wbr"
)
_TAG_END = r"(?:\s*/?>|\s[^<>=]{0,200}=[^<]*?>)"
_PROSE_TAG = re.compile(rf"<(/?)({_PROSE_TAGS}){_TAG_END}", re.IGNORECASE)
_OTHER_TAG = re.compile(rf"</?(?:{_OTHER_TAGS}){_TAG_END}", re.IGNORECASE)
# A browser would take "<Ann Lee said" or "<ACME.N>" for a tag, and hide the words.
_STRAY_BRACKET = re.compile(
    rf"<(?=[a-z])(?!(?:{_PROSE_TAGS}|{_OTHER_TAGS}|\w+[:-][\w-]+){_TAG_END}"
    r"|[a-z][\w:-]*\s[^<>=]{0,200}=[\"'])",
    re.IGNORECASE,
)
_LINE_ENDS = re.compile(r"(<[^<>]*>)|\n+")
_CAPTION_HINT = re.compile(r"caption|credit", re.IGNORECASE)
_CAPTION_CLASS = re.compile(r"caption|(photo|image|media)[-_]*credit", re.IGNORECASE)
_LONGEST_CAPTION = 1_000  # characters; a longer element only has a caption somewhere in it
_SHORTCODE = re.compile(
    r"\[((?:wp_)?caption|embed)\b[^\[\]]*\](?:[^\[]|\[(?!/?\1))*+\[/\1\]"
    r"|\[/?(?:gallery|audio|video|playlist)\b[^\[\]]*\]"
    r"|\[[a-z][\w-]* [\w-]+=[^\[\]]*\]|\[/[a-z][\w-]*\]"
)


def html_to_text(markup: str) -> str:
    """The text that a browser would show, with blank lines between paragraphs."""
    return _shown(_parsed(markup))


def article_text(markup: str) -> str:
    """`html_to_text` without captions, and with the words that a stray bracket would hide."""
    from lxml.etree import strip_tags

    tree = _parsed(_STRAY_BRACKET.sub("&lt;", markup))
    if _CAPTION_HINT.search(markup):
        for element in list(filter(_is_caption, tree.iterdescendants("*"))):
            element.drop_tree()
    strip_tags(tree, "b", "i", "em", "strong", "u", "mark")  # which may be inside a word
    return _shown(tree)


def _parsed(markup: str) -> Any:
    import html_text  # loads lxml, which most tables never need

    return html_text.parse_html(f"<div>{markup}</div>")


def _shown(tree: Any) -> str:
    import html_text

    return str(html_text.extract_text(tree, guess_punct_space=True))


def _is_caption(element: Any) -> bool:
    is_marked = element.tag == "figcaption" or _CAPTION_CLASS.search(element.get("class", ""))
    return bool(is_marked) and len(element.text_content()) < _LONGEST_CAPTION


def plain_text(text: str) -> str:
    """A cell's words, if it holds HTML. Prose that mentions a tag stays as it is."""
    return article_text(text) if _is_laid_out(text) else _without_loose_tags(without_entities(text))


def without_markup(text: str) -> str:
    """`plain_text`, taken literally: with captions, and with tags that lay nothing out."""
    return html_to_text(text) if _is_laid_out(text) else without_entities(text)


def _is_laid_out(text: str) -> bool:
    return "<" in text and len(_BLOCK.findall(text)) > 1


def _without_loose_tags(text: str) -> str:
    """A text without the links and emphasis that were left in it, unless it is about HTML.

    >>> _without_loose_tags('<b>New</b> Zealand &amp; <a href="/fiji">Fiji</a>, where 1 < 2')
    'New Zealand & Fiji, where 1 < 2'
    """
    if "<" not in text:
        return text
    if _is_laid_out(text):  # it was escaped once more
        return article_text(text)
    if _OTHER_TAG.search(text):
        is_html = text.startswith("<") and text.endswith(">") and _BLOCK.search(text)
        return article_text(text) if is_html else text
    tags = [(slash, name.lower()) for slash, name in _PROSE_TAG.findall(text)]
    opened, closed = ({name for slash, name in tags if slash == end} for end in ("", "/"))
    if opened & closed or "br" in opened or (opened and text.lower().startswith(("<p", "<img s"))):
        return article_text(_with_breaks(text))
    return text if tags else _unescaped(text)


def blog_text(post: str) -> str:
    """A WordPress post's text. Blank lines end its paragraphs, and shortcodes hold its media."""
    post = _SHORTCODE.sub("", post)
    return article_text(post if "</p>" in post else _with_breaks(post))


def _with_breaks(markup: str) -> str:
    """Line ends as tags, except inside a tag."""
    return _LINE_ENDS.sub(lambda end: end[1] or ("<br>" if end[0] == "\n" else "<p>"), markup)


def without_entities(text: str) -> str:
    """Scrapers leave &amp; and &#8217; behind. "AT&T" and "&copy=1" are not those."""
    return text if "<" in text else _unescaped(text)


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
