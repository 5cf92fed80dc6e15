"""`kbuilder serve`."""

from contextlib import closing, suppress
from ipaddress import ip_address
from typing import Annotated

import typer

from kbuilder.cli.common import StoreOption
from kbuilder.cli.output import say, warn

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, typer.Option(help="The address to listen on. The default is for this machine only.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name to answer to, such as a proxy's."),
    ] = None,
    query_seconds: Annotated[
        int, typer.Option(min=1, max=86_400, help="The time limit of a SPARQL query.")
    ] = 15,
    base_iri: Annotated[
        str | None, typer.Option(metavar="IRI", help="What the IRIs in RDF start with.")
    ] = None,
    store: StoreOption = None,
) -> None:
    """Open the explorer: pages, a JSON API, and SPARQL at /sparql. It only reads."""
    from kbuilder.settings import load_settings
    from kbuilder.web.app import Explorer
    from kbuilder.web.server import Server, listen, trusted_hosts, url_of

    settings = load_settings(store=store, base_iri=base_iri)
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        address, port, *_ = listener.getsockname()
        hosts = trusted_hosts(address, [host, *(allow_host or ())])
        with closing(Explorer(settings, hosts, query_seconds)) as explorer:
            if not ip_address(address).is_loopback:
                warn("There is no login: whoever can reach this port can read the knowledge base.")
            say(url_of(address, port))
            warn(f"Exploring {settings.store}. Press Ctrl-C to stop.")
            Server(explorer).run([listener])
