"""What the table times. A `$name` stands for that attribute of `samples.Sample`."""

from typing import NamedTuple


class Row(NamedTuple):
    """One feature, as each door offers it."""

    name: str
    cli: str = ""
    python: str = ""
    web: str = ""
    writes: bool = False


# Rows that run one after another, through one door at a time
Scene = tuple[Row, ...]

BUILD = Row("Build", "build $articles", "kb.build($articles)")

_CYPHER = "MATCH (e:Event) RETURN e.name ORDER BY e.popularity DESC LIMIT 5"
_SPARQL = "SELECT ?name WHERE { ?e a kb:Event ; rdfs:label ?name } LIMIT 5"
_FORMATS = (
    *("turtle", "ntriples", "nquads", "jsonld", "tsv"),
    *("jsonl", "geojson", "graphml", "csv", "articles-csv"),
)


def _events(name: str, **filters: str) -> Row:
    options = " ".join(f"--{key} {value}" for key, value in filters.items())
    arguments = "".join(
        f"{key}={value if value[0] == '$' else repr(value)}, " for key, value in filters.items()
    )
    query = "&".join(f"{key}={value}" for key, value in filters.items())
    return Row(name, f"events {options}", f"kb.events({arguments}limit=30)", f"/?{query}")


def _search(name: str, words: str) -> Row:
    return Row(name, f"events {words}", f"kb.events({words}, limit=30)", f"/?q={words}")


def _cypher(name: str) -> Row:
    return Row(name, f"cypher '{_CYPHER}'", f"kb.cypher('{_CYPHER}')")


def _sparql(name: str) -> Row:
    return Row(
        name, f"sparql '{_SPARQL}'", f"list(kb.sparql('{_SPARQL}'))", f"/sparql?query={_SPARQL}"
    )


def _edit(name: str, cli: str, python: str, *between: Row) -> Scene:
    undo = Row(f"Undo: {name.lower()}", "undo $edit", "kb.undo($edit)", writes=True)
    return Row(name, cli, python, writes=True), *between, undo


_READING = (
    Row("Start-up", "--help"),
    Row("Status", "status", "kb.status()", "/api/status"),
    _events("Events"),
    _events("Events by date", sort="date"),
    _events("Events of a year", since="$year", until="$year"),
    _events("Events of a type", type="$type"),
    _events("Events of an entity", entity="$name"),
    _events("Events in a place", place="$place"),
    _events("Events by type, entity and period", type="$type", entity="$name", since="$year"),
    _search("Search", "$query"),
    _search("Search for a common name", "$name"),
    Row("Map", "", "kb.places()", "/map"),
    Row("Map of a search", "", "kb.places(EventFilter($name))", "/map?q=$name"),
    Row("Show a story", "show $event", "kb.event($event)", "/event/$event"),
    Row("A story as JSON", "show $event --json", "", "/api/events/$event"),
    Row("A story as RDF", "", "kb.triples($event)", "/event/$event?format=turtle"),
    Row("Explain", "explain $article", "kb.explain($article)"),
    Row("Articles", "", "kb.articles(limit=30)", "/articles"),
    Row(
        "Articles of an entity",
        python="kb.articles(ArticleFilter([$entity]), 30)",
        web="/articles?entity=$entity",
    ),
    Row("Entities", "entities", "kb.entities(limit=25)", "/entities"),
    Row(
        "Entity search",
        "entities --search $name",
        "kb.entities($name, limit=25)",
        "/entities?q=$name",
    ),
    Row("An entity's timeline", "entity $name", "kb.entity($name, limit=10)", "/entity/$entity"),
    Row("Relations", "relations", "kb.relations(limit=20)", "/api/relations"),
    Row(
        "Relations of a pair",
        "relations $first $second",
        "kb.relations($first, $second)",
        "/relation?entity=$first&other=$second",
    ),
    Row("Clusters", "clusters", "kb.clusters(limit=20)", "/api/clusters"),
    Row("Types", "types", "kb.types()", "/api/types"),
    Row("Review: the first step", "review", "kb.question(kb.queued()[0])"),
    Row("Review: a later step", "", "kb.question($event)"),
    Row("Review: the queue with its evidence", "review -o $output", "kb.queue()"),
    Row("Diff", "diff", "kb.diff()"),
    Row("Check", "check", "kb.check()"),
    *(
        Row(f"Export: {name}", f"export -f {name} -o $output", f"kb.export($output, '{name}')")
        for name in _FORMATS
    ),
    Row("Copy", "copy --to $output", "kb.copy_to($output)"),
)

SCENES: tuple[Scene, ...] = (
    *((row,) for row in _READING),
    *(
        (
            query(f"{language}, with no view yet")._replace(python=""),
            Row("", "build $news", "kb.build($news)", writes=True),
            query(f"{language}, first after an update"),
            query(f"{language}, second"),
        )
        for language, query in (("Cypher", _cypher), ("SPARQL", _sparql))
    ),
    (
        Row("Update by 100 articles", "build $news", "kb.build($news)", writes=True),
        _events("Events, first after an update"),
        _search("Search, first after an update", "$query"),
        Row("Diff of an update, by facts", "diff --since $build", "kb.changes($build)"),
        *(
            Row(
                f"Delta of an update: {name}",
                f"export --changes-since $build -f {name} -o $output",
                f"kb.export_changes($output, $build, '{name}')",
            )
            for name in ("sparql", "jsonl")
        ),
    ),
    (Row("Update by 100, years apart", "build $scattered", "kb.build($scattered)", writes=True),),
    (
        Row("Ingest 100 articles", "ingest $news", "kb.ingest($news)", writes=True),
        Row("", "build", "kb.build()", writes=True),
    ),
    _edit("Merge", "merge $part $sibling", "kb.merge($part, $sibling)"),
    _edit("Split", "split $story $part", "kb.split($story, $part)"),
    _edit("Rename", "rename $part Another", "kb.rename($part, 'Another')"),
    _edit("Retype", "retype $part flood", "kb.retype($part, 'flood')"),
    _edit("Set a place", "set $part --place $place", "kb.set_facts($part, places=$place)"),
    _edit("Link", "link $part Q1", "kb.link($part, 'Q1')"),
    _edit("Accept", "accept $part", "kb.accept($part)"),
    _edit("Reject", "reject $part", "kb.reject($part)"),
    _edit(
        "Hide",
        "hide $part",
        "kb.hide($part)",
        _events("Events of an entity, with one hidden", entity="$name"),
    ),
    _edit("Merge entities", "entities merge $minor $other", "kb.merge_entities($minor, $other)"),
    _edit(
        "Split an entity",
        "entities split $minor --article $mention --name Another",
        "kb.split_entity($minor, articles=[$mention], name='Another')",
    ),
    _edit("Alias an entity", "entities alias $minor Zyx", "kb.alias_entity($minor, 'Zyx')"),
    _edit("Block an entity", "entities block $minor", "kb.block_entities($minor)"),
    (Row("Retract an article", "retract $latest", "kb.retract($latest)", writes=True),),
)
