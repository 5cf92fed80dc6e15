"""Downloads with a deadline and a size cap, which a feed cannot steer into a private network."""

import io
import ipaddress
import logging
import socket
import time
from contextlib import AbstractContextManager, closing, suppress
from contextvars import ContextVar
from email.utils import mktime_tz, parsedate_tz
from functools import partial
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path

import httpx2

from kbuilder.errors import KBuilderError
from kbuilder.sources import limits
from kbuilder.sources.opening import Input, copied, legacy_charset
from kbuilder.sources.polling import Bookmark, Poll
from kbuilder.sources.secrets import Secrets, shown_url
from kbuilder.sources.urls import host

_REDIRECTS = 5
_TRIES = 4

# The client logs whole URLs and redirects. Other code's use of it is logged as before.
_downloading = ContextVar("downloading", default=False)
for _logger in ("httpx2", "httpcore2.http11", "httpcore2.proxy"):
    logging.getLogger(_logger).addFilter(lambda record: not _downloading.get())


class NotModifiedError(Exception):
    """The server has nothing newer than the bookmark."""


class Downloader:
    """Downloads for one source. Only the host of `named_url` may have a private address.

    `secrets` learns those of every URL that a download redirects to.
    """

    def __init__(self, named_url: str, seconds: float, secrets: Secrets) -> None:
        self._named_url, self._seconds, self.secrets = named_url, seconds, secrets
        self._waits: list[float] = []

    def for_a_link(self) -> "Downloader":
        """One with secrets of its own, for another thread. They share the time for waiting."""
        other = Downloader(self._named_url, self._seconds, Secrets(self._named_url))
        other._waits = self._waits
        return other

    def link(self, link: str, base: str) -> str:
        """Where a feed's link leads, with the login and keys only if that is the named origin.

        Empty if it is no http(s) URL.
        """
        try:
            named = httpx2.URL(self._named_url)
            url = httpx2.URL(base).join(link.strip()).copy_with(userinfo=b"", fragment=None)
        except (httpx2.InvalidURL, ValueError):
            return ""
        if not link.strip() or url.scheme not in ("http", "https"):
            return ""
        if (url.scheme, url.host, url.port) == (named.scheme, named.host, named.port):
            return str(url.copy_with(userinfo=named.userinfo))
        return str(self.secrets.removed(str(url)))

    def get(self, url: str, poll: Poll | None = None) -> AbstractContextManager[Input]:
        """With a `poll`, the request is conditional, and the answer's validators are kept."""
        name, last = shown_url(url), poll.last if poll else Bookmark()
        conditions = {"If-None-Match": last.etag, "If-Modified-Since": last.last_modified}
        before = _downloading.set(True)
        try:
            response, content = self._patiently(url, {n: v for n, v in conditions.items() if v})
        finally:
            _downloading.reset(before)
        if poll:
            validators = (response.headers.get(header, "") for header in ("ETag", "Last-Modified"))
            etag, last_modified = (value * self._may_be_kept(value) for value in validators)
            poll.next = Bookmark(etag, last_modified)
        charset = legacy_charset(response.charset_encoding)
        file = Input(Path(), name, url=url, found_at=str(response.url), charset=charset)
        return copied(io.BytesIO(content), file)

    def _may_be_kept(self, validator: str) -> bool:
        is_plain = validator.isascii() and validator.isprintable() and len(validator) < 500
        return is_plain and self.secrets.removed(validator) == validator

    def _patiently(self, url: str, conditions: dict[str, str]) -> tuple[httpx2.Response, bytes]:
        """Ask again when a busy server says to."""
        for tries_left in reversed(range(_TRIES)):
            response, content = self._answer(url, conditions)
            if response.is_success:
                return response, content
            if response.status_code == HTTPStatus.NOT_MODIFIED and conditions:
                raise NotModifiedError
            wait = _retry_after(response)
            if wait is None or not tries_left or sum(self._waits) + wait > limits.WAIT_SECONDS:
                break
            self._waits.append(wait)
            time.sleep(wait)
        status = f"{response.status_code} {response.reason_phrase}".strip()
        later = "" if wait is None else f", and to try again in {wait:,.0f} s"
        raise KBuilderError(
            f"Cannot download {shown_url(url)}: the server answered {status}{later}."
        )

    def _answer(self, url: str, conditions: dict[str, str]) -> tuple[httpx2.Response, bytes]:
        """With the body, still compressed if it was sent so: `Input` unpacks within the limits."""
        name, deadline = shown_url(url), time.monotonic() + self._seconds
        headers = {"User-Agent": f"kbuilder/{version('kbuilder')}", "Accept-Encoding": "gzip"}
        check = partial(_check_request, name=name, trusted=host(self._named_url), deadline=deadline)
        try:
            with httpx2.Client(
                headers=headers | conditions,
                timeout=self._seconds,
                event_hooks={"request": [check]},
            ) as client:
                request = client.build_request("GET", url)
                # Followed here, since the client would read each redirect's body whatever its size.
                for _ in range(_REDIRECTS + 1):
                    with closing(client.send(request, stream=True)) as response:
                        if response.next_request is None:
                            return response, _body(response, name, deadline)
                        request = response.next_request
                        self.secrets.add(str(request.url))
            reason = "it redirects too often"
        except (httpx2.TimeoutException, TimeoutError):
            reason = f"no full answer within {self._seconds:g} s (see --timeout)"
        # The messages of the next two quote pieces of the URL, or of where it redirects to.
        except (httpx2.InvalidURL, ValueError):
            reason = "it is not a valid URL (percent-encode any / ? or # in a password)"
        except httpx2.RemoteProtocolError:
            reason = "the server's answer is cut short or is not valid HTTP"
        except httpx2.HTTPError as error:
            reason = str(error).rstrip(".") or type(error).__name__
        raise KBuilderError(f"Cannot download {name}: {reason}.")


def _retry_after(response: httpx2.Response) -> float | None:
    """The seconds that a busy server asks for. A date counts from the server's own clock."""
    asked = response.headers.get("Retry-After", "").strip()
    if response.status_code not in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
        return None
    if asked.isascii() and asked.isdigit():
        return float(asked[:12])
    then, now = parsedate_tz(asked), parsedate_tz(response.headers.get("Date", ""))
    try:
        return then and max(mktime_tz(then) - (mktime_tz(now) if now else time.time()), 0)
    except (ValueError, OverflowError):
        return None


def _body(response: httpx2.Response, name: str, deadline: float) -> bytes:
    if not response.is_success:
        return b""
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
    if host(str(request.url)) == trusted:
        return
    with suppress(socket.gaierror):  # behind a proxy, only the proxy resolves names
        for *_, address in socket.getaddrinfo(request.url.host, None):
            if not ipaddress.ip_address(address[0]).is_global:
                raise KBuilderError(
                    f"{name} leads to {request.url.host}, a private address that you did not name."
                )
