"""Fetching a tagger's files and converting them, once for each user."""

import hashlib
import json
import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from kbuilder.errors import KBuilderError
from kbuilder.progress import step

GRAPH, VOCABULARY, DESCRIPTION = "tagger.onnx", "vocab.txt", "tagger.json"
_CONFIG, _WEIGHTS = "config.json", "model.safetensors"
_FILES = (_CONFIG, VOCABULARY, _WEIGHTS)
_GRAPH_VERSION = 1
# The commit on the hub of each tagger that kbuilder was measured with. NAME@REVISION pins another.
_REVISIONS = {"dslim/distilbert-NER": "dfa2838a127384aabb82ed7719e16dab84c42a2a"}


def prepared_folder(tagger: str) -> Path:
    """Where the converted model of a hub name or a folder is. Only the first call is slow."""
    source = Path(tagger).expanduser()
    identity = (
        _on_hub(tagger) if not source.is_dir() else [_stamp(source / name) for name in _FILES]
    )
    name = hashlib.sha256(repr((_GRAPH_VERSION, identity)).encode()).hexdigest()[:16]
    folder = user_cache_path("kbuilder") / "taggers" / name
    if not folder.is_dir():
        files = {
            name: source / name if source.is_dir() else _fetch(tagger, name) for name in _FILES
        }
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")), step("Preparing the tagger"):
                if not folder.is_dir():
                    _convert(tagger, files, folder)
        except OSError as error:
            raise KBuilderError(
                f"Cannot keep the tagger in {folder.parent}: {error.strerror}. "
                "Free some space there, or set XDG_CACHE_HOME to a folder that you can write to."
            ) from None
    return folder


def digest_of(tagger: str) -> str:
    """A hash of the converted model."""
    return str(json.loads((prepared_folder(tagger) / DESCRIPTION).read_bytes())["digest"])


def _on_hub(tagger: str) -> Sequence[str]:
    """A model's name and revision."""
    name, _, revision = tagger.partition("@")
    return name, revision or _REVISIONS.get(name, "main")


def _stamp(file: Path) -> str:
    if not file.is_file():
        raise KBuilderError(
            f"The tagger's folder {file.parent} has no {file.name}. It needs {', '.join(_FILES)}."
        )
    return f"{file.resolve()} {file.stat().st_size} {file.stat().st_mtime_ns}"


def _fetch(tagger: str, file: str) -> Path:
    from huggingface_hub import (
        get_hf_file_metadata,
        hf_hub_download,
        hf_hub_url,
        try_to_load_from_cache,
    )

    # The client logs every retry; the one line below says all that the user needs.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    name, revision = _on_hub(tagger)
    try:
        if isinstance(cached := try_to_load_from_cache(name, file, revision=revision), str):
            return Path(cached)
        # This fails at once without a network, where the download would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(name, file, revision=revision))
        with step(f"Downloading {file} of {tagger}"):
            return Path(hf_hub_download(name, file, revision=revision))
    except Exception as error:  # the client raises its own, its transport's and the system's
        raise KBuilderError(
            f"Cannot download {file} of the tagger {tagger} ({type(error).__name__}). Check the "
            "name and your connection to the Hugging Face hub, or set KBUILDER_TAGGER to a folder "
            f"with its {', '.join(_FILES)}."
        ) from None


def _convert(tagger: str, files: dict[str, Path], folder: Path) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    from kbuilder.entities.tagger.onnx_graph import ARCHITECTURES, make_graph

    try:
        config = json.loads(files[_CONFIG].read_bytes())
        labels = [config["id2label"][str(number)] for number in range(len(config["id2label"]))]
        if not any(label.endswith(("PER", "PERSON")) for label in labels):
            raise ValueError("it has no label for people")
        graph = make_graph(config, load_file(files[_WEIGHTS]))
    except (KeyError, TypeError, ValueError, SafetensorError) as error:
        raise KBuilderError(
            f"Cannot use {tagger} as the tagger ({type(error).__name__}: {error}). Choose a cased "
            f"{' or '.join(ARCHITECTURES)} model for named entities, such as dslim/distilbert-NER."
        ) from None
    description = {"labels": labels, "digest": hashlib.sha256(graph).hexdigest()}
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        (draft / GRAPH).write_bytes(graph)
        (draft / VOCABULARY).write_bytes(files[VOCABULARY].read_bytes())
        (draft / DESCRIPTION).write_text(json.dumps(description))
        draft.rename(folder)
