import pytest
from export.sample import SAMPLE, write
from typer.testing import CliRunner

from kbuilder.cli import app
from kbuilder.pipeline.export import ALL_EVENTS, export
from kbuilder.settings import Settings
from kbuilder.store import open_store


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The sample knowledge base in an embedded store. Tests only read it."""
    store = open_store(str(tmp_path_factory.mktemp("sample") / "kb"))
    write(store, SAMPLE)
    yield store
    store.close()


@pytest.fixture
def exported(sample, tmp_path):
    """A function that gives the bytes of an export."""

    def run(format, options=ALL_EVENTS, store=sample, **settings):
        export(store, Settings(**settings), format, tmp_path / "export", options)
        return (tmp_path / "export").read_bytes()

    return run


@pytest.fixture
def command(sample):
    """A function that runs a command on the sample and gives its standard output."""

    def run(*arguments, input=None):
        result = CliRunner().invoke(
            app, ["--store", sample.location, *arguments], input=input, catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return result.stdout

    return run
