"""How fast the explorer answers one client, and whether it fails any of 20 at once.

    python benchmarks/explorer.py STORE [--no-sparql]

STORE is a built knowledge base, which is only read. The exit status is 1 if any request fails.
"""

import argparse
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import httpx2
import psutil

from kbuilder.web.sparql_endpoint import EXAMPLES
from kbuilder.web.wording import address, link

CLIENTS = 20
REQUESTS_A_CLIENT = 5
SAMPLE = 10
QUERIES = Path(__file__).with_name("search_queries.tsv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("store")
    parser.add_argument("--no-sparql", action="store_true", help="skip making and querying the RDF")
    options = parser.parse_args()
    command = [sys.executable, "-m", "kbuilder", "serve", "--store", options.store, "--port", "0"]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not (url := server.stdout.readline().strip()):
                sys.exit(1)
            print(f"Start: {time.perf_counter() - began:.1f} s\n")
            with httpx2.Client(base_url=url, timeout=600, trust_env=False) as client:
                failures = measure(client, with_sparql=not options.no_sparql)
            print(f"Server memory: {psutil.Process(server.pid).memory_info().rss >> 20} MB")
        finally:
            server.terminate()
    print(f"Failed requests: {failures}")
    sys.exit(failures > 0)


def measure(client: httpx2.Client, *, with_sparql: bool) -> int:
    failed = []

    def milliseconds(path: str) -> float:
        began = time.perf_counter()
        try:
            client.get(path).raise_for_status()
        except httpx2.HTTPError as error:
            failed.append(path)
            print(path, error, file=sys.stderr)
        return 1000 * (time.perf_counter() - began)

    def row(name: str, times: list[float]) -> None:
        print(f"| {name} | {len(times)} | {median(times):.0f} | {max(times):.0f} |", flush=True)

    pages = heaviest_pages(client)
    print("| Requests | How many | Median, ms | Slowest, ms |\n|---|---:|---:|---:|")
    for name, paths in pages.items():
        row(name, [milliseconds(path) for path in paths])

    mix = list(chain(*zip(*pages.values(), strict=False)))
    requests = [mix[number % len(mix)] for number in range(CLIENTS * REQUESTS_A_CLIENT)]
    began = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        row(f"All of those, {CLIENTS} clients at once", list(pool.map(milliseconds, requests)))
    rate = len(requests) / (time.perf_counter() - began)

    if with_sparql:
        queries = [f"/sparql?{urlencode({'query': query})}" for query in EXAMPLES.values()]
        row("First SPARQL query, which makes the RDF", [milliseconds("/sparql?query=ASK{}")])
        row("SPARQL examples", [milliseconds(path) for path in queries])
    print(f"\nWith {CLIENTS} clients: {rate:.0f} requests a second")
    return len(failed)


def heaviest_pages(client: httpx2.Client) -> dict[str, list[str]]:
    """Pages of the most popular events and the most mentioned entities, which cost the most."""
    events = client.get(f"/api/events?limit={SAMPLE}").raise_for_status().json()
    entities = client.get(f"/api/entities?limit={SAMPLE}").raise_for_status().json()
    relations = client.get(f"/api/relations?limit={SAMPLE}").raise_for_status().json()
    queries = [line.split("\t")[0] for line in QUERIES.read_text("utf-8").splitlines()[1:]]
    filters = [
        {
            "type": event["types"][0]["wordnet"],
            "entity": entity["name"],
            "since": event["start"][:4],
        }
        for event, entity in zip(events, entities, strict=False)
    ]
    return {
        "Front page": [f"/?page={number + 1}" for number in range(SAMPLE)],
        "Search": [link("/", q=query) for query in queries],
        "Search for a common name": [link("/", q=entity["name"]) for entity in entities],
        "A year": [link("/", since=one["since"], until=one["since"]) for one in filters],
        "Type, entity and period": [f"/?{urlencode(one)}" for one in filters],
        "Event page": [address("event", event["id"]) for event in events],
        "Entity page": [address("entity", entity["id"]) for entity in entities],
        "Relation page": [
            link("/relation", entity=one["first"]["id"], other=one["second"]["id"])
            for one in relations
        ],
        "Articles": ["/articles", *(link("/articles", entity=one["id"]) for one in entities[:-1])],
        "Map": ["/map", *(link("/map", q=entity["name"]) for entity in entities[:-1])],
        "Entity search": [f"/entities?{urlencode({'q': one['name'][:3]})}" for one in entities],
        "Event as Turtle": [address("event", event["id"]) + "?format=turtle" for event in events],
        "Event as JSON": [f"/api/events/{event['id']}" for event in events],
    }


if __name__ == "__main__":
    main()
