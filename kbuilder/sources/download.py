"""Downloads with a deadline and a size cap, which a feed cannot steer into a private network."""

import io
import ipaddress
import logging
import socket
import time
from contextlib import AbstractContextManager, closing, suppress
from contextvars import ContextVar
from functools import partial
from importlib.metadata import version

import httpx2

from kbuilder.errors import KBuilderError
from kbuilder.sources import limits
from kbuilder.sources.opening import Input, copied
from kbuilder.sources.secrets import Secrets, shown_url
from kbuilder.sources.urls import site

_REDIRECTS = 5

# The client logs whole URLs and redirects. Other code's use of it is logged as before.
_downloading = ContextVar("downloading", default=False)
for _logger in ("httpx2", "httpcore2.http11", "httpcore2.proxy"):
    logging.getLogger(_logger).addFilter(lambda record: not _downloading.get())


def downloaded(
    url: str, seconds: float, named_url: str, secrets: Secrets
) -> AbstractContextManager[Input]:
    """Only the host of `named_url`, which the user gave, may have a private address.

    `secrets` learns those of every URL that this one redirects to.
    """
    name = shown_url(url)
    before = _downloading.set(True)
    try:
        return copied(io.BytesIO(_download(url, name, seconds, named_url, secrets)), name, url)
    finally:
        _downloading.reset(before)


def _download(url: str, name: str, seconds: float, named_url: str, secrets: Secrets) -> bytes:
    """The body, still compressed if it was sent so: `Input` unpacks within the limits."""
    deadline = time.monotonic() + seconds
    headers = {"User-Agent": f"kbuilder/{version('kbuilder')}", "Accept-Encoding": "gzip"}
    check = partial(_check_request, name=name, trusted=site(named_url), deadline=deadline)
    try:
        with httpx2.Client(
            headers=headers, timeout=seconds, event_hooks={"request": [check]}
        ) as client:
            request = client.build_request("GET", url)
            # Followed here, since the client would read each redirect's body whatever its size.
            for _ in range(_REDIRECTS + 1):
                with closing(client.send(request, stream=True)) as response:
                    if response.next_request is None:
                        return _body(response, name, deadline)
                    request = response.next_request
                    secrets.add(str(request.url))
        reason = "it redirects too often"
    except (httpx2.TimeoutException, TimeoutError):
        reason = f"no full answer within {seconds:g} s (see --timeout)"
    # The messages of the next two quote pieces of the URL, or of where it redirects to.
    except (httpx2.InvalidURL, ValueError):
        reason = "it is not a valid URL (percent-encode any / ? or # in a password)"
    except httpx2.RemoteProtocolError:
        reason = "the server's answer is cut short or is not valid HTTP"
    except httpx2.HTTPError as error:
        reason = str(error).rstrip(".") or type(error).__name__
    raise KBuilderError(f"Cannot download {name}: {reason}.")


def _body(response: httpx2.Response, name: str, deadline: float) -> bytes:
    if not response.is_success:
        status = f"{response.status_code} {response.reason_phrase}".strip()
        raise KBuilderError(f"Cannot download {name}: the server answered {status}.")
    content = bytearray()
    for chunk in response.iter_raw():
        content += chunk
        if len(content) > limits.FEED_BYTES:
            raise KBuilderError(
                f"{name} is larger than the download limit of "
                f"{limits.FEED_BYTES // limits.MEGABYTE} MB. Save it and ingest the file."
            )
        if time.monotonic() > deadline:
            raise TimeoutError
    return bytes(content)


def _check_request(request: httpx2.Request, name: str, trusted: str, deadline: float) -> None:
    if time.monotonic() > deadline:
        raise TimeoutError
    if site(str(request.url)) == trusted:
        return
    with suppress(socket.gaierror):  # behind a proxy, only the proxy resolves names
        for *_, address in socket.getaddrinfo(request.url.host, None):
            if not ipaddress.ip_address(address[0]).is_global:
                raise KBuilderError(
                    f"{name} leads to {request.url.host}, a private address that you did not name."
                )
