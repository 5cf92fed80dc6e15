"""MediaWiki XML dumps: Wikinews as articles, and any wiki as pages of plain text."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import quote
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from kbuilder.errors import KBuilderError, needing_extra
from kbuilder.sources import limits
from kbuilder.sources.opening import Input, RecordBytes
from kbuilder.sources.rows import Row, cell_text

_DAY_CATEGORY = re.compile(r"[A-Z][a-z]+ \d\d?, \d{4}")
_UNPUBLISHED = frozenset(
    {"develop", "developing", "review", "tasks", "prepare", "prepared", "abandoned", "stale"}
    | {"delete", "copyvio", "notnews", "minimal"}
)
_PUBLISHED = frozenset({"publish", "published", "archive", "archived"})

with needing_extra("wiki", "Reading MediaWiki dumps"):
    import mwparserfromhell
    from mwparserfromhell import nodes

_END_MATTER = re.compile(
    r"==+ *(sources?|references?|related (wiki)?(news|stories|articles)|external links?"
    r"|see also|sister links|further reading|notes)\s*==",
    re.IGNORECASE,
)
_CATEGORY = re.compile(r"\[\[\s*Category\s*:\s*([^\]|\n]+)", re.IGNORECASE)
_NOT_TEXT = re.compile(
    r"\s*(file|image|immagine|datei|fichier|archivo|categor\w+|kategorie|catégorie"
    r"|(?!w:)[a-z]{2,3}(-[a-z]+)*)\s*:(?! )",
    re.IGNORECASE,
)
_UNSHOWN_TAGS = frozenset({"ref", "references", "table", "gallery", "math", "timeline", "imagemap"})
_LINK_TEMPLATES = frozenset({"w", "wikt", "nowrap", "lang"})  # these show their last argument
_EMPHASIS_OR_SWITCH = re.compile(r"'{2,}|__[A-Z]+__")
_STRAY_HEADING = re.compile(r"={2,}")


class Page(NamedTuple):
    title: str
    text: str
    categories: list[str]


class _Written(NamedTuple):
    number: int
    title: str
    markup: str
    site: str
    base: str  # the address that the title is added to


def read_pages(path: str | Path) -> Iterator[Page]:
    """The latest revision of each article of a dump, as plain text."""
    for page in _articles(Input(Path(path), str(path))):
        text, categories, _ = read_wikitext(page.markup)
        yield Page(page.title, text, categories)


def read_wikinews(file: Input) -> Iterator[Row]:
    """Rows are numbered as the dump's pages. Drafts and withdrawn articles are passed over."""
    for page in _articles(file):
        text, categories, templates = read_wikitext(page.markup)
        if _UNPUBLISHED & templates.keys() and not _PUBLISHED & templates.keys():
            continue
        # A revision's own time stamp is when the page was last tidied, often years later.
        stated = templates.get("date", {}).get("1") or templates.get("byline", {}).get("date")
        cells = {
            "title": page.title,
            "text": text,
            "published": stated or next(filter(_DAY_CATEGORY.fullmatch, categories), None),
            "source": page.site,
            "url": page.base
            and page.base + quote("_".join(cell_text(page.title).split()), "/:,()!*;@$"),
            "categories": [c for c in categories if not _DAY_CATEGORY.fullmatch(c)] or None,
        }
        yield Row(page.number, cells)


def _articles(file: Input) -> Iterator[_Written]:
    site, base, number = "", "", 0
    namespaces: set[str | None] = set()
    with file.binary() as stream:
        for element in _records(stream, file.name):
            if element.tag.endswith("siteinfo"):
                site = element.findtext("{*}sitename", "")
                base = "".join(element.findtext("{*}base", "").rpartition("/")[:2])
                namespaces = {space.text for space in element.iterfind(".//{*}namespace")}
                continue
            number += 1
            title = element.findtext("{*}title", "")
            markup = element.findtext("{*}revision/{*}text", "")
            prefix, colon, _ = title.partition(":")  # old dumps have no <ns>
            in_main = element.findtext("{*}ns", "1" if colon and prefix in namespaces else "0")
            redirects = element.find("{*}redirect") is not None or markup[:9].upper() == "#REDIRECT"
            if in_main == "0" and not redirects:
                yield _Written(number, title, markup, site, base)


def _records(stream: IO[bytes], name: str) -> Iterator[Element]:
    """The children of the root, one in memory at a time, each with only its last revision."""
    counted = RecordBytes(stream.read, name)
    open_elements: list[Element] = []
    try:
        for event, element in iterparse(counted, ("start", "end")):
            if event == "start":
                open_elements.append(element)
                if len(open_elements) > limits.NESTING:
                    raise limits.nested_too_deeply(name)
                continue
            open_elements.pop()
            if len(open_elements) == 2 and element.tag.endswith("revision"):
                counted.size = 0
                if (first := open_elements[1].find("{*}revision")) not in (None, element):
                    open_elements[1].remove(first)
            elif len(open_elements) == 1:
                counted.size = 0
                yield element
                open_elements[0].remove(element)
    except DefusedXmlException:
        raise limits.declares_entities(name) from None
    except ParseError as error:
        raise KBuilderError(f"{name} is not well-formed XML ({error}). Fetch it again.") from None


class Wikitext(NamedTuple):
    text: str
    categories: list[str]
    # The arguments of each one's first use, by lower-case name
    templates: dict[str, dict[str, str]]


def read_wikitext(markup: str) -> Wikitext:
    """The prose before the lists of sources, without pictures, tables, boxes and notes."""
    end = _END_MATTER.search(markup)
    body, rest = (markup[: end.start()], markup[end.start() :]) if end else (markup, "")
    code = mwparserfromhell.parse(body, skip_style_tags=True)
    # The end matter is long and only its templates' names count, so it is not parsed.
    templates: dict[str, dict[str, str]] = {
        name.strip().lower(): {} for name in re.findall(r"\{\{([^{}|]+)", rest)
    }
    for template in reversed(code.filter_templates()):
        arguments = {str(p.name).strip(): str(p.value).strip() for p in template.params}
        templates[str(template.name).strip().lower()] = arguments
    shown = _STRAY_HEADING.sub("\n", _EMPHASIS_OR_SWITCH.sub("", _shown(code)))
    lines = (" ".join(line.split()) for line in shown.split("\n"))
    categories = [name.strip().replace("_", " ") for name in _CATEGORY.findall(markup)]
    return Wikitext("\n\n".join(filter(None, lines)), categories, templates)


def _shown(code: Any) -> str:
    return "".join(map(_node_text, code.nodes)) if code is not None else ""


def _node_text(node: Any) -> str:
    match node:
        case nodes.Text():
            return str(node)
        case nodes.HTMLEntity():
            return str(node.normalize())
        case nodes.Wikilink() if not _NOT_TEXT.match(str(node.title)):
            return _shown(node.text) or _shown(node.title).removeprefix("w:").lstrip(":")
        case nodes.ExternalLink() | nodes.Heading():
            return _shown(node.title)
        case nodes.Tag() if (tag := str(node.tag).lower()) not in _UNSHOWN_TAGS:
            return "\n" if tag == "br" else _shown(node.contents)
        case nodes.Template() if str(node.name).strip().lower() in _LINK_TEMPLATES:
            shown = [_shown(p.value) for p in node.params if str(p.name).strip().isdigit()]
            return next(filter(None, reversed(shown)), "")
    return ""
