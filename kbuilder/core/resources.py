"""Where `cypher/` and `ontology/` are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent

CYPHER = _ROOT / "cypher"
ONTOLOGY = _ROOT / "ontology"
