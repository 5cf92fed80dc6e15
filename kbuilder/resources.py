"""Where the data is. `cypher/` and `ontology/` are in the package in a wheel, else beside it."""

from hashlib import sha256
from pathlib import Path

from kbuilder.errors import KBuilderError

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent

DATA = _PACKAGE / "data"
WEIGHTS = DATA / "weights"
CYPHER = _ROOT / "cypher"
ONTOLOGY = _ROOT / "ontology"


def read_weights(path: str | None) -> bytes:
    """The grouping's: a file that `kbuilder fit` wrote, or else the shipped one."""
    try:
        return Path(path or WEIGHTS / "grouping.json").expanduser().read_bytes()
    except OSError as error:
        raise KBuilderError(f"Cannot read the weights {path}: {error.strerror}.") from None


def weights_digest(path: str | None) -> str:
    """Of all the weights that a build uses."""
    shipped = (file.read_bytes() for file in sorted(WEIGHTS.iterdir()))
    return sha256(b"".join([read_weights(path), *shipped])).hexdigest()[:16]
