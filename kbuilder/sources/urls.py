"""When two addresses are one page."""

import re
from functools import lru_cache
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
_AMP_CACHE = re.compile(r"^([\w-]+\.cdn\.ampproject\.org/[cv]|google\.[a-z.]+/amp)/(s/)?(www\.)?")
# Not in amp.com.au, where it is the site's name
_MOBILE_HOST = re.compile(
    r"(?:^|(?<=^[a-z]{2}\.))(?:m|mobile|amp)\.(?!(?:com?|org|net|gov|ac)\.\w+$)"
    r"(?=[\w-]+(?:\.[\w-]+)+(?::\d+)?$)"
)
_AMP_PATH = re.compile(r"(?<=.)/amp(\.html)?$|(/platform)?/amp(?=/)|[._]amp(?=(\.html?)?$)")
_MOBILE_PARAMETER = re.compile(
    r"m=[01]|(output(type)?|format|view)=amp|(_?amp(_\w+)?|usqp)=.*", re.I
)


def canonical_url(url: str) -> str:
    """A `bare_url` in which the AMP and mobile forms of a page are that page.

    >>> canonical_url("https://m.example.org/quake/amp/?outputType=amp")
    'example.org/quake'
    """
    bare = bare_url(url)
    if not ("amp" in bare or "m." in bare or "mobile." in bare or "m=" in bare):
        return bare
    address, mark, route = _AMP_CACHE.sub("", bare).partition("#")
    address, _, query = address.partition("?")
    server, slash, path = address.partition("/")
    query = "&".join(pair for pair in query.split("&") if not _MOBILE_PARAMETER.fullmatch(pair))
    page = desktop_site(server) + _AMP_PATH.sub("", slash + path)
    return page + "?" * bool(query) + query + mark + route


@lru_cache(maxsize=4096)
def desktop_site(source: str) -> str:
    """A host without the label of its mobile or AMP edition. Any other name stays as it is."""
    return _MOBILE_HOST.sub("", source)


def bare_url(url: str) -> str:
    """An address without scheme, `www.`, tracking parameters, fragment or final slash.

    >>> bare_url("https://WWW.example.org/quake/?utm_source=rss&p=2#top")
    'example.org/quake?p=2'
    """
    address, _, fragment = _SCHEME.sub("", url).partition("#")
    address, _, query = address.partition("?")
    server, slash, path = address.partition("/")
    server = server.lower().removeprefix("www.").removesuffix(":443").removesuffix(":80")
    if query:
        pairs = parse_qsl(query, keep_blank_values=True, errors="backslashreplace")
        query = urlencode(sorted(pair for pair in pairs if not _TRACKING.fullmatch(pair[0])))
    page = unquote(server + slash + path, errors="backslashreplace").rstrip("/")
    route = f"#{fragment}" if fragment.startswith(("/", "!")) else ""
    return f"{page}?{query}{route}" if query else page + route


def is_front_page(canonical: str) -> bool:
    """Whether a canonical URL is a site as a whole, or no address at all.

    >>> [is_front_page(url) for url in ("example.org/en/index.html", "example.org?p=2")]
    [True, False]
    """
    return bool(_FRONT_PAGE.fullmatch(canonical))


def site(url: str) -> str:
    """The publisher's host, which stands for the source where a format names none."""
    if cached := _AMP_CACHE.match(address := _SCHEME.sub("", url).removeprefix("www.")):
        return host(f"//{address[cached.end() :]}")
    return host(url)


def host(url: str) -> str:
    """Without `www.`"""
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""
