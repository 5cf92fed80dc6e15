"""When two addresses are one page."""

import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

# Parameters that say how a reader came to a page, not which page it is.
_TRACKING = re.compile(
    r"(utm|ns|at|mc|pk|mtm|itm|hsa|wt|ito)[_.].*|.*clid|_ga|_gl|_hs.*|amp|cmp|cmpid|ftag|gbraid"
    r"|guccounter|guce_.*|icid|igshid|intcmp|ito|mbid|mkt_tok|ncid|ocid|ref|ref_src|referrer"
    r"|smid|smtyp|soc_src|soc_trk|taid|wbraid|xtor",
    re.IGNORECASE,
)


def canonical_url(url: str) -> str:
    """An address without scheme, `www.`, tracking parameters, fragment or final slash.

    >>> canonical_url("https://WWW.example.org/quake/?utm_source=rss&p=2#top")
    'example.org/quake?p=2'
    """
    try:
        parts = urlsplit(url if "//" in url else f"//{url}")
    except ValueError:
        return url
    place = parts.netloc.lower().removeprefix("www.").removesuffix(":443").removesuffix(":80")
    pairs = parse_qsl(parts.query, keep_blank_values=True)
    query = urlencode(sorted(pair for pair in pairs if not _TRACKING.fullmatch(pair[0])))
    route = f"#{parts.fragment}" if parts.fragment.startswith(("/", "!")) else ""
    return f"{place}{unquote(parts.path).rstrip('/')}{'?' * bool(query)}{query}{route}"


def site(url: str) -> str:
    """The host without `www.`, which stands for the source where a format names none."""
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""
