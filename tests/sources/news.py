"""Three model-written articles in every format, and a way to read sources without a store."""

import csv
import io
import json
from datetime import date
from pathlib import Path
from types import SimpleNamespace
from xml.sax.saxutils import escape

import openpyxl

from kbuilder.options import ReadOptions
from kbuilder.sources.finding import find_sources
from kbuilder.sources.spool import Rejections, Spool

ROWS = [
    {
        "title": "Quake hits Léogâne, Haiti",
        "text": "The “worst” quake in years struck the town.\n\nAid is coming; slowly.",
        "date": "2010-01-13",
    },
    {"title": '"No comment", says Müller', "text": "Costs rose to €5m.", "date": "2010-02-03"},
    {"title": "Ash cloud closes airports", "text": "", "date": "2010-04-15"},
]
EXPECTED = [(row["title"], row["text"], row["date"]) for row in ROWS]
PARAGRAPHS = [
    "A strong earthquake struck the town of Léogâne on Tuesday, and officials said that most of "
    "its buildings had been damaged or destroyed by the shaking.",
    "Aid agencies said that they would send teams of doctors to the town by the end of the week, "
    "with tents and drinking water for those who had lost their homes.",
]


def read(sources, **options):
    options, rejections = ReadOptions(**options), Rejections()
    spool = Spool(options, rejections)
    for source in find_sources(sources, options):
        spool.add(source, lambda steps: None)
    rows = list(spool)

    return SimpleNamespace(
        articles=[(draft.title, draft.text, str(published.day)) for draft, published in rows],
        drafts=[draft for draft, _ in rows],
        rejected=[(rejection.line, rejection.reason) for rejection in rejections.examples],
        notes=spool.notes,
    )


def saved(content, name="news"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def as_csv(rows=ROWS, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], lineterminator="\n", **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_json_lines(rows=ROWS):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def as_workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def as_feed(rows=ROWS, site="https://www.example.org"):
    items = [
        f"<item><title>{escape(row['title'])}</title><link>{site}/{number}</link><description>"
        + escape("".join(f"<p>{paragraph}</p>" for paragraph in row["text"].split("\n\n")))
        + f"</description><pubDate>{date.fromisoformat(row['date']):%a, %d %b %Y} 23:30:00 -0500"
        "</pubDate></item>\n"
        for number, row in enumerate(rows)
    ]
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<rss version="2.0"><channel>\n'
        f"<title>Gazette</title>\n{''.join(items)}</channel></rss>\n"
    )


def as_page(published="2010-01-12T23:30:00-05:00"):
    meta = f'<meta property="article:published_time" content="{published}">' if published else ""
    return (
        f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>Quake hits town</title>{meta}'
        '</head><body><nav><a href="/">Home</a> <a href="/sport">Sport</a></nav><article>'
        f"<h1>Quake hits town</h1>{''.join(f'<p>{p}</p>' for p in PARAGRAPHS)}</article>"
        "<footer>Copyright 2019</footer></body></html>"
    )


SENTENCES = [
    "A landslide buried the coast road near Tarvik on Monday, after three days of heavy rain.",
    "Rescue crews dug two drivers out of their cars, and both were flown to the hospital in Osby.",
    "Engineers expect the slope to keep moving, so forty houses below it have been emptied.",
    "The county has hired a barge to carry food and fuel to the villages that are cut off.",
    "Its governor promised a tunnel, which residents have demanded since a similar slide in 1998.",
]
SLIDE = {
    "id": "7",
    "url": "https://example.org/news/landslide-tarvik",
    "title": "Landslide buries coast road near Tarvik",
    "text": " ".join(SENTENCES),
    "date": "2012-05-14",
    "source": "Gazette",
}
NOTICE = "This page is for members only. Sign in, or choose a plan that suits you."
