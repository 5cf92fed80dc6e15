"""MediaWiki's markup as plain text, through mwparserfromhell."""

import re
from typing import Any, NamedTuple

from kbuilder.extras import needing_extra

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
