"""Keeping the login and the keys in a source's URL out of all that is read from it.

Any value in the query may be a key, so none is shown, and none is kept in a link. Prose is
searched only for the values that can hardly be anything else: `?q=ferry` must not cost the
articles that word.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from html import escape
from typing import Any
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from kbuilder.errors import KBuilderError
from kbuilder.sources.rows import Row

_HIDDEN = "…"
_SHORTEST_KEY = 6  # characters; shorter values occur by chance

# In what a user typed, a password may hold the characters that would end the host.
_TYPED_LOGIN = re.compile(r"^([\w+.-]+://|(?=[^/@]*:))([^/?#]*|[^/?#@:\[]*:(?!\d*[/?#]).*)@")
_LOGIN = re.compile(r"(?<=://)[^/?#\s\"<>\\]*@")
_QUERY = re.compile(r"(?<=\S)\?([^\s#\"<>]+)")
_SEPARATOR = re.compile(r"&(?:amp;)?")
_NAME_OF_A_KEY = re.compile(r"(key|token|secret|pass(word|wd)?|pwd?|auth|sig(nature)?)$", re.I)
_NAME_OF_A_SEARCH = re.compile(r"q|query|search|keywords?", re.I)
# Words, acronyms, numbers and dates, as in "the-gazette", "DailyPost", "COVID-19" or an ISO time.
_PLAIN_PIECE = re.compile(
    r"[a-z]{0,15}|([A-Z][a-z]{2,15})+|[A-Z][a-z]?|[A-Z]{1,7}|\d{1,10}Z?|\d\dT\d\d"
)


class Secrets:
    """Those of a source's URL, and of the URLs that it redirects to."""

    def __init__(self, url: str) -> None:
        self._pairs: set[tuple[str, str]] = set()
        self._literals: list[str] = []
        self._logins: set[str] = set()
        self._url = url
        self.add(url)

    def add(self, url: str) -> None:
        login, address = _split_login(url)
        user, _, password = login.partition(":")
        if login:
            self._logins.add(f"://{login}@")
        written = _SEPARATOR.split(address.partition("#")[0].partition("?")[2])
        self._pairs |= {_decoded(pair) for pair in written if pair}
        # A key with a plus sign may have been meant as written or as encoded.
        named = [("password", password), ("user", user), *map(_name_and_value, written)]
        keys = [value for name, value in named if _is_key(name, unquote(value))]
        spellings = {spelling for key in keys for spelling in _spellings(key)}
        self._literals = sorted({*self._literals, *spellings}, key=lambda key: (-len(key), key))

    def kept_from(self, rows: Callable[[], Iterator[Row]]) -> Iterator[Row]:
        """The rows of a source, or its failure, without the secrets."""
        try:
            for row in rows():
                cells, problem, note = self.removed([row.cells, row.problem, row.note])
                yield replace(row, cells=cells, problem=problem, note=note)
        except KBuilderError as error:
            message = str(error).replace(self._url, shown_url(self._url))
            raise KBuilderError(self.removed(message)) from None

    def removed(self, value: Any) -> Any:
        """A text, or lists and dicts of them at any depth, without the secrets."""
        if isinstance(value, dict):
            return {self.removed(name): self.removed(inner) for name, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self.removed(inner) for inner in value]
        if not isinstance(value, str):
            return value
        for login in self._logins:
            value = value.replace(login, "://")
        value = without_parameters(without_logins(value), self._is_secret)
        for literal in self._literals:
            value = value.replace(literal, _HIDDEN)
        return value

    def _is_secret(self, name: str, value: str) -> bool:
        """A link may carry a key under another name. A short value may be its own, as in p=2."""
        is_long = len(value) >= _SHORTEST_KEY
        return any(value == secret and (is_long or name == key) for key, secret in self._pairs)


def shown_url(url: str) -> str:
    """A URL as messages call it.

    >>> shown_url("https://ann:pa/ss@example.org/feed?page=2&f00d#top")
    'https://example.org/feed?page=…&…'
    """
    address, mark, query = _split_login(url)[1].partition("#")[0].partition("?")
    pairs = map(_name_and_value, query.split("&") if mark else ())
    return address + mark + "&".join(f"{name}={_HIDDEN}" if name else _HIDDEN for name, _ in pairs)


def without_logins(text: str) -> str:
    """A text with no user and password in any of its URLs."""
    return _LOGIN.sub("", text) if "@" in text else text


def without_parameters(text: str, is_secret: Callable[[str, str], bool]) -> str:
    """A text whose URLs lack the parameters that `is_secret` picks by name and value."""

    def shortened(query: re.Match[str]) -> str:
        pairs = _SEPARATOR.split(query[1])
        kept = [pair for pair in pairs if not is_secret(*_decoded(pair))]
        return query[0] if kept == pairs else "?" * bool(kept) + "&".join(kept)

    return _QUERY.sub(shortened, text) if "?" in text else text


def without_likely_secrets(url: str) -> str:
    """A stored link without what it may have from the URL of its source, which is not known."""
    bare = without_logins(url)
    # A link that was only a fragment has its source's whole query.
    if bare != url or "#" in url:
        return without_parameters(bare, _is_key)
    return without_parameters(url, lambda name, value: _is_key(name, value, by_both=True))


def without_keys(url: str) -> str:
    """A source's URL without its login, and without the parameters that may be keys."""
    return without_parameters(_split_login(url)[1], _is_key)


def _is_key(name: str, value: str, by_both: bool = False) -> bool:
    """Whether a parameter is named like a key or looks like one."""
    is_named = bool(_NAME_OF_A_KEY.search(name))
    is_opaque = len(value) >= 8 and not all(map(_PLAIN_PIECE.fullmatch, re.split(r"[\W_]", value)))
    is_opaque &= value.isascii() and not _NAME_OF_A_SEARCH.fullmatch(name)
    signs = (is_named and len(value) >= _SHORTEST_KEY, is_opaque)
    return all(signs) if by_both else any(signs)


def _split_login(url: str) -> tuple[str, str]:
    """The login, and the URL without it."""
    found = _TYPED_LOGIN.match(url)
    return (found[2], found[1] + url[found.end() :]) if found else ("", url)


def _name_and_value(pair: str) -> tuple[str, str]:
    """A parameter without a name, whose = can only be padding, is all value."""
    name, _, value = pair.partition("=")
    return (name, value) if value.strip("=") else ("", pair)


def _decoded(pair: str) -> tuple[str, str]:
    name, value = _name_and_value(pair)
    return unquote_plus(name), unquote_plus(value)


def _spellings(written: str) -> set[str]:
    meant = {unquote(written), unquote_plus(written)}
    forms = (str, escape, quote, quote_plus)
    return {written} | {form(key) for key in meant for form in forms}
