"""The prose of a wiki page."""

import re
import tomllib
from typing import Any, NamedTuple

from kbuilder.errors import needing_extra
from kbuilder.resources import DATA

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
_TEMPLATES = tomllib.loads((DATA / "wikitext.toml").read_text(encoding="utf-8"))
_FORMS = {name: form for form, names in _TEMPLATES.items() for name in names}
_MONTHS = "January February March April May June July August September October November December"
_ARGUMENT = re.compile(r"\{([\w| ]+)\}")
_RANGE_WORDS = ("to", "-", "–", "and", "or", "by", "x")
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
    _drop_datelines(code)
    shown = _STRAY_HEADING.sub("\n", _EMPHASIS_OR_SWITCH.sub("", _shown(code)))
    lines = (" ".join(line.split()) for line in shown.split("\n"))
    categories = [name.strip().replace("_", " ") for name in _CATEGORY.findall(markup)]
    return Wikitext("\n\n".join(filter(None, lines)), categories, templates)


def _shown(code: Any) -> str:
    return "".join(map(_node_text, code.nodes)) if code is not None else ""


def _drop_datelines(code: Any) -> None:
    """A date that begins its line is the article's own, and no part of a sentence."""
    line = ""
    for at, node in enumerate(code.nodes):
        if isinstance(node, nodes.Template) and node.name.matches("date") and not line.strip():
            code.nodes[at] = nodes.Text("")
        elif isinstance(node, nodes.Text | nodes.Heading):
            line = (line + str(node)).rpartition("\n")[2][-100:]


def _template_text(template: Any) -> str:
    """By its form in data/wikitext.toml. Any other template is a box or a notice."""
    name, colon, value = str(template.name).strip().replace("_", " ").partition(":")
    if (form := _FORMS.get(name.lower() + colon)) is None:
        return ""
    given = {str(p.name).strip().lower(): _shown(p.value).strip() for p in template.params}
    unnamed = [text for key, text in given.items() if key.isdigit() and text] or [value]
    is_range = len(unnamed) > 3 and unnamed[1] in _RANGE_WORDS
    given |= {
        "name": name,
        "last": unnamed[-1],
        "all": " ".join(unnamed),
        "day": _day(unnamed),
        "amount": " ".join(unnamed[: 4 if is_range else 2]),
    }
    return (
        _ARGUMENT.sub(
            lambda keys: next(filter(None, map(given.get, keys[1].split("|"))), ""), form
        ).strip(" ")
        or " " * form.isspace()
    )


def _day(arguments: list[str]) -> str:
    """From year, month and day, or else as the first argument spells it."""
    year, month, day = [*arguments, "", ""][:3]
    months = dict(enumerate(_MONTHS.split(), 1))
    if not (len(year) == 4 and year.isdecimal()):
        return year
    month = months.get(int(month), "") if month.isdecimal() and len(month) < 3 else month
    if month not in months.values():
        return year
    return f"{month} {day.lstrip('0')}, {year}" if day.isdecimal() else f"{month} {year}"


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
        case nodes.Template():
            return _template_text(node)
    return ""
