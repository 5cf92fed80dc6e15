"""Where a query that does not parse goes wrong, and the likely cause.

The parser reports a place up to a keyword's length too late, and lists the wrong keywords. With
its tokens set far apart, the same query fails just after the start of the token that is to blame.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from difflib import get_close_matches
from itertools import accumulate, pairwise

from kbuilder.errors import QueryError

Token = re.Match[str]

_LONGEST_DIAGNOSED = 20_000
_GAP = " " * 24
_TOKEN = re.compile(
    r'''(?P<comment>\#.*)
    |(?P<term>"""(?:[^"\\]|\\.|"(?!""))*+"""|'{3}(?:[^'\\]|\\.|'(?!''))*+'{3}
        |"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|<[^\s<>"{}|^`]*+>|[?$]\w+|@[\w-]+
        |\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)
    |(?P<name>(?P<prefix>[\w-]*+):(?:[\w:%-]|\\.|\.+(?=\w))*)
    |(?P<word>\w+)
    |(?P<sign>\^\^|&&|\|\||[!<>=]=|<<\(?|\)?>>|\{\||\|\}|\S)''',
    re.VERBOSE,
)
_CLAUSES = ("GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET")
_AGGREGATES = ("COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT")
_KEYWORDS = (
    *_CLAUSES,
    *_AGGREGATES,
    *re.findall(
        r"\w+",
        """SELECT CONSTRUCT DESCRIBE ASK WHERE PREFIX BASE DISTINCT REDUCED AS BY ASC DESC FILTER
        OPTIONAL UNION MINUS BIND VALUES GRAPH FROM NAMED NOT EXISTS IN STR LANG BOUND REGEX
        CONTAINS STRSTARTS STRENDS LCASE UCASE CONCAT COALESCE YEAR MONTH DAY A""",
    ),
)
_PAIRS = {"(": ")", "[": "]", "{": "}"}
_BY_TOKEN = {
    **dict.fromkeys("“”‘’", 'strings take straight quotes: "…"'),
    "==": "write = to compare",
    "AND": "write && for “and”",
    "OR": "write || for “or”",
    "LIKE": 'write CONTAINS(?x, "text") or REGEX(?x, "pattern")',
    ",": "a comma only separates objects and arguments. Leave it out between variables",
    **dict.fromkeys(_AGGREGATES, "name the result in brackets, as in (COUNT(?x) AS ?n)"),
    **dict.fromkeys(
        _CLAUSES, "after the last } come GROUP BY, HAVING, ORDER BY and LIMIT, in turn"
    ),
    **dict.fromkeys(".;", "a pattern takes a subject, a predicate and an object, and then one dot"),
}


class SparqlSyntaxError(QueryError):
    """The mistake lies in `query[start:stop]`."""

    def __init__(self, message: str, start: int = 0, stop: int = 0) -> None:
        super().__init__(message)
        self.start, self.stop = start, stop


def find_mistake(
    query: str, prefixes: Collection[str], complaint: Callable[[str], str]
) -> SparqlSyntaxError:
    """`complaint` gives the parser's message for a query."""
    tokens = [one for one in _TOKEN.finditer(query[:_LONGEST_DIAGNOSED]) if not one["comment"]]
    if not tokens and len(query) <= _LONGEST_DIAGNOSED:
        return SparqlSyntaxError("Invalid SPARQL: the query is empty.")
    said = complaint(spaced := "".join(one[0] + _GAP for one in tokens))
    place = re.match(r"error at (\d+):(\d+)", said)
    if len(query) > _LONGEST_DIAGNOSED or not place:
        return SparqlSyntaxError(f"Invalid SPARQL: {' '.join(complaint(query).split())[:200]}")
    lines = spaced.split("\n")
    offset = sum(len(line) + 1 for line in lines[: int(place[1]) - 1]) + int(place[2]) - 1
    ends = list(accumulate(len(one[0]) + len(_GAP) for one in tokens))
    token, cause = _cause(tokens, bisect_right(ends, offset), said, prefixes)
    start = token.start()
    line, column = query.count("\n", 0, start) + 1, start - query.rfind("\n", 0, start)
    message = f"Invalid SPARQL at {line}:{column}, “{' '.join(token[0].split())[:40]}”: {cause}."
    return SparqlSyntaxError(message, *token.span())


def _cause(
    tokens: Sequence[Token], at: int, said: str, prefixes: Collection[str]
) -> tuple[Token, str]:
    declared = {b["prefix"] for a, b in pairwise(tokens) if a[0].upper() == "PREFIX"}
    for token in tokens[: at + 1]:
        if token[0] in ("'", '"'):
            return token, "this string is not closed on its line"
        if token["name"] and token["prefix"] not in {"_", *declared, *prefixes}:
            if token.string.startswith("//", token.end()):
                return token, "write a whole IRI in angle brackets, as <https://…>"
            meant = get_close_matches(token["prefix"], prefixes, 2, 0.7)
            near = f", or write {' or '.join(meant)}" if meant else ""
            return token, f"undeclared prefix. Add a PREFIX line for it{near}"
    if "variable that is unbound" in said:
        selected = next(one for one in tokens if one[0][0] in "?$*")
        return selected, "beside an aggregate, list each other selected variable in GROUP BY"
    opened: list[Token] = []
    for token in tokens[:at]:
        if token[0] in _PAIRS:
            opened.append(token)
        elif opened and token[0] == _PAIRS[opened[-1][0]]:
            opened.pop()
    written = tokens[at][0].upper() if at < len(tokens) else ""
    if opened and written != _PAIRS[opened[-1][0]] and written in ("", *")]}", *_CLAUSES):
        return opened[-1], f"this bracket is not closed. Add a {_PAIRS[opened[-1][0]]}"
    if not written:
        return tokens[
            -1
        ], "the query ends too early. It needs a WHERE { … }, and values for clauses"
    return tokens[at], _of_token(tokens[at], tokens[at - 1][0].upper() if at else "", opened)


def _of_token(token: Token, before: str, opened: Sequence[Token]) -> str:
    written = token[0].upper()
    if written in _BY_TOKEN:
        return _BY_TOKEN[written]
    if token["word"] and written not in _KEYWORDS:
        for meant in get_close_matches(written, _KEYWORDS, 1, 0.8):
            return f"this is no keyword. Write {meant}, or begin a variable with ?"
        return "a variable begins with ?, a name has a prefix, and text is in quotes"
    if before in ("SELECT", "DISTINCT"):
        return "name the variables to select first, or write *"
    if before in ("FILTER", "BIND", "HAVING", "ASC", "DESC"):
        return f"what follows {before} goes in round brackets"
    if before in ("GROUP", "ORDER"):
        return f"write {before} BY"
    if written in _PAIRS.values():
        return "something is missing before it" if opened else "no bracket is open here"
    if opened and opened[-1][0] == "{" and (token["term"] or token["name"]):
        return "a dot or a semicolon is probably missing before it"
    return "this cannot stand here"
