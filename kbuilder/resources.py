"""Where the data is. `cypher/` and `ontology/` are in the package in a wheel, else beside it."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent

DATA = _PACKAGE / "data"
CYPHER = _ROOT / "cypher"
ONTOLOGY = _ROOT / "ontology"
