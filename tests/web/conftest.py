import os
import shutil
import threading
from contextlib import ExitStack, contextmanager

import httpx2
import pytest
from playwright.sync_api import sync_playwright

from kbuilder import KnowledgeBase
from kbuilder.settings import load_settings
from kbuilder.web import app
from kbuilder.web.server import Server, listen, trusted_hosts, url_of

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE = 120  # seconds, so that a busy machine fails no test


@contextmanager
def serving(location):
    """A client of a real server on a free loopback port."""
    settings = load_settings(store=str(location), base_iri="https://example.org/kb/")
    explorer = app.Explorer(settings, trusted_hosts("127.0.0.1", ["kb.test"]), PATIENCE)
    server = Server(explorer)
    with listen("127.0.0.1", 0) as listener:
        url = url_of(*listener.getsockname())
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx2.Client(base_url=url, timeout=PATIENCE, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def site(built_example):
    with serving(built_example) as client:
        yield client


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda location: stack.enter_context(serving(location))


@pytest.fixture
def editable(built_example, tmp_path):
    """An embedded copy of the example."""
    with KnowledgeBase(shutil.copytree(built_example, tmp_path / "copy")) as kb:
        yield kb


@pytest.fixture(scope="session")
def story(built_example):
    """The example's story with the longest chain."""
    with KnowledgeBase(built_example) as kb:
        wholes = sorted({event["parent"] for event in kb.events(all=True)} - {None})
        found = max(map(kb.event, wholes), key=lambda one: (len(one["chain"]), one["reports"]))
    assert found["chain"]
    return found


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        if os.environ.get("CI"):
            pytest.fail("CI must have Chromium on its PATH")
        pytest.skip("no Chromium: put `chromium` on the PATH to include the browser tests")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="module")
def shared_tab(browser):
    tab = browser.new_page()
    tab.set_default_timeout(PATIENCE * 1000)
    return tab


@pytest.fixture
def tab(shared_tab):
    """It fails the test if a page breaks its own security policy, or asks another host."""
    faults = []
    watchers = {
        "console": lambda said: "Security Policy" in said.text and faults.append(said.text),
        "request": lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url),
    }
    shared_tab.set_viewport_size({"width": 1200, "height": 800})
    shared_tab.emulate_media(color_scheme="light")
    for name, watcher in watchers.items():
        shared_tab.on(name, watcher)
    yield shared_tab
    for name, watcher in watchers.items():
        shared_tab.remove_listener(name, watcher)
    assert not faults
