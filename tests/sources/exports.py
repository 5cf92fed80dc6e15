"""Model-written articles as archives, APIs and blogs export them."""

import io
import json
import textwrap
import zipfile
from datetime import date
from html import escape

OUTLET = "The Osby Echo"
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def _day(row):
    return date.fromisoformat(row["date"])


def as_word(paragraphs):
    def runs(paragraph):
        return "<w:br/>".join(f"<w:t>{escape(line)}</w:t>" for line in paragraph.split("\n"))

    return word_file("".join(f"<w:p><w:r>{runs(p)}</w:r></w:p>" for p in paragraphs))


def word_file(body, prologue=""):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("[Content_Types].xml"), "<Types/>")
        document = f'{prologue}<w:document xmlns:w="{_WORD}"><w:body>{body}</w:body></w:document>'
        archive.writestr(zipfile.ZipInfo("word/document.xml"), document, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def uni_cover(rows):
    cover = ["Date and Time: Monday, May 14, 2012 9:00:00 AM CET", "Job Number: 17"]
    for number, row in enumerate(rows, 1):
        cover += [f"{number}. {row['title']}", "Search Terms: ferry", "News", "Timeline: 2010"]
    return cover


def uni_paragraphs(rows, edition="FINAL EDITION"):
    return [
        paragraph
        for row in rows
        for paragraph in [
            *("", row["title"], OUTLET, f"{_day(row):%B %d, %Y %A}, {edition}"),
            *("\nCopyright 2010 Echo Ltd. All Rights Reserved", "Section:\xa0NEWS; Pg. 3"),
            *("Length:\xa09 words", "Byline:\xa0Ada Berg", "Body", "", *row["text"].split("\n\n")),
            *("\nGraphic", "A quay.", "Classification", "Language:\xa0ENGLISH"),
            *("\nSubject:\xa0BOATS (90%)", "\nLoad-Date:\xa0June 1, 2012", "\nEnd of Document"),
        ]
    ]


def as_nexis_uni(rows):
    return as_word(uni_cover(rows) + uni_paragraphs(rows))


def classic_paragraphs(rows):
    """Each with whether it is centred."""
    yield "Download Request: Selected Items: 1-3\nTime Of Request: Monday, May 14, 2012", False
    for number, row in enumerate(rows, 1):
        centred = [f"{number} of {len(rows)} DOCUMENTS", OUTLET]
        centred.append(f"{_day(row):%B %d, %Y %A}\nEdition 1;\nNational Edition")
        plain = [row["title"], "BYLINE: Ada Berg", "LENGTH: 9 words", *row["text"].split("\n\n")]
        plain += ["URL: example.org", "LOAD-DATE: June 1, 2012", "GRAPHIC: A quay.", "A pier."]
        yield from [*((p, True) for p in centred), *((p, False) for p in plain)]
        yield "Copyright 2010 Echo Ltd.\nAll Rights Reserved", True


def as_nexis_text(rows):
    return "".join(
        ("\n".join(line.center(78) for line in p.split("\n")) if centred else textwrap.fill(p, 78))
        + "\n\n"
        for p, centred in classic_paragraphs(rows)
    )


def as_nexis_page(rows):
    blocks = "".join(
        "<BR><DIV><P><SPAN>" + escape(p).replace("\n", "<BR>") + "</SPAN></P>\n</DIV>\n"
        for p, _ in classic_paragraphs(rows)
    )
    return (
        f"<HTML><HEAD><!-- LXNComment 1 --></HEAD><BODY><!--\n<DOCFULL> -->{blocks}</BODY></HTML>"
    )


def as_factiva(rows, indexed=False, dated="{:%d %B %Y}", words="9 words"):
    articles = []
    for number, row in enumerate(rows):
        paragraphs = [
            f'<p class="articleParagraph"><b>{escape(p[:2])}</b>{escape(p[2:])}</p>'
            for p in [*row["text"].split("\n\n"), "Photo: A quay."]
        ]
        values = {"SE": "World", "HD": f"<span class='enHeadline'>{escape(row['title'])} </span>"}
        values |= {"WC": words, "PD": dated.format(_day(row)), "ET": "05:03 PM", "SN": OUTLET}
        values |= {"SC": "ECHO", "CY": "(c) 2010 Echo Ltd."}
        accession = f"<p>Document ECHO000020100113e61d{number:05}</p>"
        if indexed:
            values |= {"LP": paragraphs[0], "TD": "".join(paragraphs[1:])}
            values |= {"NS": "gdis : Disasters", "AN": accession}
            cells = (f"<tr><td><b>{c}</b>&nbsp;</td><td>{v}</td></tr>" for c, v in values.items())
            inner = f"<table>{''.join(cells)}</table>"
        else:
            head = "".join(f"<div>{value}</div>" for value in values.values())
            inner = f"<p>{head}</p>{''.join(paragraphs)}<p>Echo Ltd.</p>{accession}"
        articles.append(f'<div class="article"><div class="article enArticle">{inner}</div></div>')
    return factiva_page("\n".join(articles))


def factiva_page(body):
    return (
        f"<html><head><title>Factiva</title></head><body>{body}"
        "<table><tr><td>Date</td><td>1 May 2012</td></tr></table><p>© Factiva</p></body></html>"
    )


def post(row, kind="post", status="publish", password=""):
    return f"""<item><title>{escape(row["title"])}</title><link>https://echo.example/p</link>
<pubDate>Fri, 01 Jun 2012 01:00:00 +0000</pubDate><dc:creator>ada</dc:creator>
<content:encoded><![CDATA[[caption id="a"]<img src="/q.jpg"> A quay.[/caption]
{escape(row["text"])}<!--more-->[gallery ids="1,2"]]]></content:encoded>
<wp:post_date>{row["date"]} 21:00:00</wp:post_date><wp:status><![CDATA[{status}]]></wp:status>
<wp:post_type>{kind}</wp:post_type><wp:post_password>{password}</wp:post_password>
<wp:comment><wp:comment_author_email>bo@example.org</wp:comment_author_email></wp:comment>
<category>Sea</category></item>"""


def as_wordpress(rows, others=""):
    return f"""<?xml version="1.0" encoding="UTF-8" ?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"
 xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:wp="http://wordpress.org/export/1.2/">
<channel><wp:wxr_version>1.2</wp:wxr_version>{"".join(map(post, rows))}{others}</channel></rss>"""


def as_json_feed(rows, **more):
    items = [
        {
            "id": row["title"],
            "url": f"https://www.echo.example/{number}",
            "title": row["title"],
            "content_html": "".join(f"<p>{escape(p)}</p>" for p in row["text"].split("\n\n")),
            "date_published": f"{row['date']}T23:30:00-05:00",
        }
        for number, row in enumerate(rows)
    ]
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": OUTLET, "items": items}
    return json.dumps(feed | more, indent=1)


def event_registry_records(rows):
    return [
        {
            "uri": f"81234567{number}",
            "url": f"https://echo.example/{number}",
            "date": "2012-06-01",
            "dateTime": "2012-06-01T01:00:00Z",
            "dateTimePub": f"{row['date']}T22:00:00Z",
            "title": row["title"],
            "body": row["text"],
            "source": {"uri": "echo.example", "title": OUTLET},
        }
        for number, row in enumerate(rows)
    ]


def guardian_records(rows):
    return [
        {
            "webTitle": row["title"],
            "webPublicationDate": f"{row['date']}T10:00:00Z",
            "fields": {"bodyText": row["text"], "body": "", "publication": OUTLET},
        }
        for row in rows
    ]


# By name: how rows are written, and the source that their articles then have
WRITERS = {
    "Nexis Uni": (as_nexis_uni, OUTLET),
    "Nexis text": (as_nexis_text, OUTLET),
    "Nexis page": (as_nexis_page, OUTLET),
    "Factiva": (as_factiva, OUTLET),
    "Factiva with codes": (lambda rows: as_factiva(rows, indexed=True), OUTLET),
    "WordPress": (as_wordpress, "echo.example"),
    "JSON Feed": (as_json_feed, "echo.example"),
    "Event Registry": (
        lambda rows: json.dumps({"articles": {"results": event_registry_records(rows)}}),
        OUTLET,
    ),
    "Guardian": (
        lambda rows: json.dumps({"response": {"results": guardian_records(rows)}}),
        OUTLET,
    ),
}
