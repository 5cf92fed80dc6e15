"""`kbuilder serve` as a process."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import psutil
import pytest

from kbuilder import KBuilderError
from kbuilder.web.server import listen, trusted_hosts, url_of

ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
def test_it_outlives_an_endless_query_and_leaves_nothing_behind(built_example, tmp_path):
    command = [sys.executable, "-m", "kbuilder", "serve", "--store", built_example]
    command += ["--port", "0", "--query-seconds", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with (
        subprocess.Popen(command, env=environment, **pipes) as server,
        ThreadPoolExecutor() as pool,
    ):
        try:
            url = server.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")

            def get(path, **parameters):
                return httpx2.get(url + path, params=parameters, timeout=120, trust_env=False)

            slow = pool.submit(get, "sparql", query=ENDLESS)
            assert (get("api/status").status_code, slow.done()) == (200, False)
            assert (slow.result().status_code, "over 2 s" in slow.result().text) == (503, True)
            assert get("sparql", query="ASK { ?s ?p ?o }").json()["boolean"]

            workers = psutil.Process(server.pid).children()
            assert list(tmp_path.iterdir())
            pool.submit(get, "sparql", query=ENDLESS)
            get("")  # meanwhile, that query starts
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()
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
