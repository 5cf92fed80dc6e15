"""From a row of any source to an article: which column is what."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from kbuilder.errors import KBuilderError
from kbuilder.sources import limits
from kbuilder.sources.dates import DateColumn, Readings
from kbuilder.sources.layouts import LAYOUTS, MENDERS, PLAIN, Layout, layout_of
from kbuilder.sources.rows import Row, cell_text, plain_name
from kbuilder.sources.secrets import without_logins
from kbuilder.sources.urls import desktop_site
from kbuilder.text.markup import plain_text, without_entities, without_markup
from kbuilder.text.mending import unwrapped, without_mojibake

# For each field, the plain names of its usual columns, best first.
_USUAL = {
    "id": "id articleid storyid storiesid newsid docid documentid guid uuid uid",
    "title": "title headline headlinetext webtitle articletitle newstitle storytitle heading "
    "headlines titel titre titulo título",
    "text": "text body maintext fulltext articletext articlebody bodytext storytext newstext "
    "fullcontent content articlecontent contenttext contenthtml article news texte texto",
    "summary": "summary description abstract leadparagraph shortdescription snippet excerpt "
    "teaser lead standfirst",
    "date": "published publishedat publishdate publisheddate publicationdate datepublished "
    "datepublish pubdate webpublicationdate publishedon publishtime publishedtime "
    "publisheddatetime firstpublished articledate date datetime timestamp postedat "
    "posteddate dateposted createdat created createdutc seendate day time datum fecha",
    "source": "source sourcename publisher publication outlet medianame newspaper sitename site "
    "sourcedomain domain",
    "url": "url link weburl articleurl canonicalurl permalink storyurl sourceurl href",
    "language": "language lang",
}
FIELDS = {field: tuple(names.split()) for field, names in _USUAL.items()}
_INNER_TEXT = ("name", "title", "main", "rendered", "$date", "$oid", "text")
_CUT_SHORT = re.compile(r"(…|\.\.\.|\[…\]|\[\.\.\.\])\s*(\[\+\d+ chars\])?$")
_CHARACTERS_LEFT = re.compile(r" ?\[\+\d+ chars\]$")
_NO_WORDS = re.compile(r"(?:<[^<>]*>|\s|&nbsp;)++")
_WEAK_DATE = re.compile(r"created|seen|time$|day$")
_UNIT = re.compile(r"\s*[(\[].*[)\]]\s*$")
_YES_OR_NO = frozenset({"true", "false", "yes", "no"})  # a "published" column may be a flag
# How R, pandas, SQL, JavaScript, spreadsheets and APIs write a missing value.
PLACEHOLDERS = frozenset(
    {"na", "<na>", "n/a", "#n/a", "n.a.", "nan", "nat", "null", "(null)", "\\n", "none", "nil"}
    | {"undefined", "#value!", "#ref!", "[removed]", "[deleted]", "-", "--", "–", "—", "?", "."}
)

Fields = dict[str, Any]  # a value for each of FIELDS: text, but for the date


class Draft(NamedTuple):
    """An article as its row gives it. Empty text means that the row does not say."""

    id: str
    title: str
    text: str
    excerpt: bool  # the text is a summary or is cut short
    dates: Readings
    source: str
    url: str
    language: str
    extra: dict[str, Any]
    # The row taken literally, where that differs. A store may know the article in that form.
    unmended: "Draft | None" = None


class Columns:
    """Turns the rows of one source into drafts, and notes which fields it never had."""

    def __init__(self, named: Mapping[str, str], dates: DateColumn) -> None:
        self._named = tuple(sorted(named.items()))
        self._dates = dates
        self._found: set[str] = set()
        self._first_columns: list[str] = []

    def draft(self, row: Row) -> Draft | None:
        """None if its layout passes it over. Raises ValueError with the reason if it is bad."""
        layout = layout_of(tuple(row.cells))
        if layout.only and layout.passes_over(row.cells):
            return None
        written, columns, rest = self._picked(row.cells, layout)
        self._found.update(columns)
        self._first_columns = self._first_columns or [str(name)[:30] for name in row.cells]
        if len(written["id"].encode()) > limits.ID_BYTES:
            raise ValueError(f"its id is longer than the limit of {limits.ID_BYTES} bytes")
        fields = _mended(written, layout)
        if not (fields["title"] or fields["text"] or fields["summary"]):
            raise ValueError("it has neither a title nor a text")
        dates = self._dates.read(fields["date"])
        self._dates.require_plausible(dates)
        draft = _drafted(fields, dates, _extra(layout.kept(rest)))
        if len(draft.title) + len(draft.text) > limits.ARTICLE_CHARACTERS:
            raise ValueError(f"it is longer than {limits.ARTICLE_CHARACTERS:,} characters")
        if row.unmended or layout is not PLAIN:
            written = self._picked(row.unmended or row.cells, PLAIN)[0]
        if written == fields and dates[0].day.year >= 2000:  # so its century was not changed
            return draft
        literal = self._dates.literal(written["date"]) or dates
        if written == fields and literal[0].day.year == dates[0].day.year:
            return draft
        return draft._replace(unmended=_drafted(_as_plain_text(written), literal, {}))

    def _picked(
        self, row: Mapping[str, Any], layout: Layout
    ) -> tuple[Fields, Mapping[str, list[str]], dict[str, Any]]:
        """The value and the columns of each field, and the cells that are left."""
        cells = layout.flattened(row)
        for _, path in self._named:
            if "." in path and path not in cells and (inner := _nested(row, path)) is not None:
                cells[path] = inner
        columns = _assign(tuple(cells), self._named, layout)

        def take(field: str) -> Any:
            for column in columns.get(field, ()):
                value = _unwrapped(cells[column])
                text = _said(value)
                if text and not (field == "date" and text.lower() in _YES_OR_NO):
                    del cells[column]
                    return value if field == "date" else text
                if isinstance(value, str) and not text:  # a placeholder is no extra either
                    del cells[column]
            return ""

        fields: Fields = dict.fromkeys(FIELDS, "")
        for field in columns:
            if field != "summary" and field in fields:
                fields[field] = take(field)
        text = fields["text"]
        is_whole = (
            text and not _CHARACTERS_LEFT.search(text[-40:]) and not _NO_WORDS.fullmatch(text)
        )
        fields["summary"] = "" if is_whole else take("summary")
        fields["date"] = _with_day_parts(fields["date"], cells, columns)
        fields["id"], fields["url"] = without_logins(fields["id"]), without_logins(fields["url"])
        if layout.columns.get("text"):  # the others are the same text in another form
            for column in columns.get("text", ()):
                cells.pop(column, None)
        return fields, columns, cells

    def require_fields(self, name: str) -> None:
        """Refuse a source that lacks a column which every article needs."""
        if not self._first_columns:
            return
        has = f"Its columns are: {', '.join(self._first_columns[:12])}"
        has += ", …" if len(self._first_columns) > 12 else "."
        for field, column in self._named:
            if field not in self._found:
                raise KBuilderError(f"{name} has no column {column!r} for the {field}. {has}")
        lacks = {}
        if not self._found & {"title", "text", "summary"}:
            lacks["no title or text column"] = "--column title=NAME or --column text=NAME"
        if not self._found & {"date", "day parts"}:
            lacks["no date column"] = "--column date=NAME"
        if lacks:
            raise KBuilderError(
                f"{name} has {' and '.join(lacks)} that kbuilder recognises. "
                f"Name yours with {', and '.join(lacks.values())}. {has}"
            )


def _drafted(fields: Fields, dates: Readings, extra: dict[str, Any]) -> Draft:
    text = fields["text"]
    excerpt = not text or bool(_CUT_SHORT.search(text[-40:]))
    if not text or _CHARACTERS_LEFT.search(text[-40:]):
        text = _with_summary(_CHARACTERS_LEFT.sub("", text), fields["summary"])
    title, source = (" ".join(fields[field].split()) for field in ("title", "source"))
    return Draft(
        fields["id"], title, text, excerpt, dates, source, fields["url"], fields["language"], extra
    )


def _as_plain_text(written: Fields) -> Fields:
    texts = {field: without_markup(written[field]) for field in ("text", "summary")}
    return written | texts | {"title": without_entities(written["title"])}


def _mended(written: Fields, layout: Layout) -> Fields:
    fields = dict(written)
    for field in ("title", "text", "summary", "source"):
        if written[field]:
            fields[field] = without_mojibake(written[field])
    for field, mender in layout.mend.items():
        fields[field] = MENDERS[mender](fields[field], written)
    for field in ("title", "text", "summary"):
        if "<" in (text := fields[field]) or "&" in text:
            fields[field] = without_mojibake(plain_text(text))  # references may spell misread bytes
    fields["text"], fields["summary"] = unwrapped(fields["text"]), unwrapped(fields["summary"])
    fields["source"] = desktop_site(fields["source"])
    return fields


def check_fields(named: Mapping[str, str]) -> None:
    for field in named:
        if field not in FIELDS:
            raise KBuilderError(f"--column: {field!r} is not one of {', '.join(FIELDS)}.")


def is_placeholder(text: str) -> bool:
    return len(text) < 10 and text.lower() in PLACEHOLDERS


def expected_names(named: Mapping[str, str]) -> set[str]:
    """The plain names by which a header is known."""
    of_layouts = (column for layout in LAYOUTS for column in chain(*layout.columns.values()))
    return {*chain(*FIELDS.values()), *map(plain_name, chain(of_layouts, named.values()))}


@lru_cache(maxsize=256)
def _assign(
    columns: tuple[str, ...], named: tuple[tuple[str, str], ...], layout: Layout
) -> dict[str, list[str]]:
    """Each field's columns, best first. A column that the user named serves that field alone."""
    assigned = {}
    for field, wanted in named:
        alike = [column for column in columns if plain_name(column) == plain_name(wanted)]
        assigned[field] = [wanted] if wanted in columns else alike[:1]
    taken = {column for chosen in assigned.values() for column in chosen}
    free: dict[str, str] = {}
    for column in columns:
        if column not in taken:
            free.setdefault(plain_name(_UNIT.sub("", str(column)[:100])), column)
    if "date" not in assigned and {"year", "month", "day"} <= free.keys():
        assigned["day parts"] = [free.pop(part) for part in ("year", "month", "day")]
    for field, usual in FIELDS.items():
        names = dict.fromkeys([*map(plain_name, layout.columns.get(field, ())), *usual])
        assigned.setdefault(field, [free[name] for name in names if name in free])
    # An empty date of publication is not made up for by the day on which a row was created.
    if stated := [c for c in assigned["date"] if not _WEAK_DATE.match(plain_name(c))]:
        assigned["date"] = stated
    return {field: chosen for field, chosen in assigned.items() if chosen}


def _with_summary(opening: str, summary: str) -> str:
    """NewsAPI gives only a text's first 200 characters, so its summary adds to them."""
    if opening[:50] in summary or summary[:50] in opening:
        return max(opening, summary, key=len)
    return f"{summary}\n\n{opening}"


def _with_day_parts(value: Any, cells: Mapping[str, Any], columns: dict[str, list[str]]) -> Any:
    """The date, or failing that one from separate year, month and day columns."""
    parts = [cell_text(cells[column]) for column in columns.get("day parts", ())]
    return "-".join(parts) if value == "" and parts and all(parts) else value


def _nested(cells: Any, path: str) -> Any:
    for key in path.split("."):
        cells = cells.get(key) if isinstance(cells, Mapping) else None
    return cells


def _unwrapped(value: Any) -> Any:
    """APIs wrap some values: NewsAPI's source is {"id": ..., "name": ...}."""
    if isinstance(value, dict):
        inner = (value.get(key) for key in _INNER_TEXT)
        return next((text for text in inner if text and not isinstance(text, Mapping)), None)
    return value


def _said(value: Any) -> str:
    text = "" if isinstance(value, bool) else cell_text(value)
    return "" if is_placeholder(text) else text


def _extra(cells: Mapping[str, Any]) -> dict[str, Any]:
    """The cells that are left and not empty, as JSON values."""
    kept = {
        cell_text(name): cell_text(value) if isinstance(value, str) else value
        for name, value in cells.items()
        if isinstance(value, list | dict) or cell_text(value)
    }
    if all(isinstance(value, str | int) for value in kept.values()):
        return kept
    as_json = cell_text(json.dumps(kept, default=str, skipkeys=True, ensure_ascii=False))
    return dict(json.loads(as_json, parse_constant=lambda not_finite: None))
