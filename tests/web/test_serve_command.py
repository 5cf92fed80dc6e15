"""`kbuilder serve` as a process."""

import os
import subprocess
import sys

import httpx2
import psutil
import pytest

from kbuilder import KBuilderError
from kbuilder.web.server import listen, trusted_hosts, url_of


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
def test_it_listens_on_loopback_and_leaves_nothing_behind(built_example, tmp_path):
    command = [sys.executable, "-m", "kbuilder", "serve", "--store", built_example, "--port", "0"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            url = server.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            answer = httpx2.get(f"{url}sparql?query=ASK{{?s?p?o}}", timeout=120, trust_env=False)
            assert answer.json()["boolean"]
            workers = psutil.Process(server.pid).children()
            assert list(tmp_path.iterdir())
        finally:
            server.terminate()
    assert not list(tmp_path.iterdir())
    alive = psutil.wait_procs(workers, timeout=3)[1]
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)


def test_a_port_in_use_is_explained():
    with listen("127.0.0.1", 0) as first, pytest.raises(KBuilderError, match="another --port"):
        listen(*first.getsockname())


def test_names_that_it_answers_to():
    hosts = trusted_hosts("127.0.0.1", ["kb.example.org:8443"])
    assert set(hosts) == {"localhost", "127.0.0.1", "[::1]", "kb.example.org"}
    assert url_of("::1", 80) == "http://[::1]:80/"
    assert url_of("0.0.0.0", 80) == "http://localhost:80/"
    with pytest.raises(KBuilderError, match="takes a name"):
        trusted_hosts("127.0.0.1", ["https://kb.example.org"])
