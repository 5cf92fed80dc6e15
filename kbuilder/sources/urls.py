"""When two addresses are one page."""

import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

_SCHEME = re.compile(r"^(https?:)?//", re.IGNORECASE)
# Parameters that say how a reader came to a page, not which page it is.
_TRACKING = re.compile(
    r"(utm|ns|at|mc|pk|mtm|itm|hsa|wt|ito)[_.].*|.*clid|_ga|_gl|_hs.*|amp|cmp|cmpid|ftag|gbraid"
    r"|guccounter|guce_.*|icid|igshid|intcmp|ito|mbid|mkt_tok|ncid|ocid|ref|ref_src|referrer"
    r"|smid|smtyp|soc_src|soc_trk|taid|wbraid|xtor",
    re.IGNORECASE,
)
_FRONT_PAGE = re.compile(
    r"[^/?#]*(/[a-z]{2}([-_][a-z]{2})?)?(/(index|default|home)(\.\w+)?)?", re.I
)


def canonical_url(url: str) -> str:
    """An address without scheme, `www.`, tracking parameters, fragment or final slash.

    >>> canonical_url("https://WWW.example.org/quake/?utm_source=rss&p=2#top")
    'example.org/quake?p=2'
    """
    address, _, fragment = _SCHEME.sub("", url).partition("#")
    address, _, query = address.partition("?")
    host, slash, path = address.partition("/")
    host = host.lower().removeprefix("www.").removesuffix(":443").removesuffix(":80")
    if query:
        pairs = parse_qsl(query, keep_blank_values=True, errors="backslashreplace")
        query = urlencode(sorted(pair for pair in pairs if not _TRACKING.fullmatch(pair[0])))
    page = unquote(host + slash + path, errors="backslashreplace").rstrip("/")
    route = f"#{fragment}" if fragment.startswith(("/", "!")) else ""
    return f"{page}?{query}{route}" if query else page + route


def is_front_page(canonical: str) -> bool:
    """Whether a canonical URL is a site as a whole, or no address at all.

    >>> [is_front_page(url) for url in ("example.org/en/index.html", "example.org?p=2")]
    [True, False]
    """
    return bool(_FRONT_PAGE.fullmatch(canonical))


def site(url: str) -> str:
    """The host without `www.`, which stands for the source where a format names none."""
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""
