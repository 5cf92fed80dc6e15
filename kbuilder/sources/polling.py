"""What one download of a source leaves for the next, so that it asks only for what is new."""

import json
from dataclasses import asdict, dataclass, field, replace
from hashlib import blake2b

from kbuilder.options import ReadOptions
from kbuilder.sources.secrets import without_keys

_NOT_OF_THE_CONTENT = {"timeout": 0.0, "rejected": None, "restore": False, "attention": None}


@dataclass
class Bookmark:
    etag: str = ""
    last_modified: str = ""
    newest: list[str] = field(default_factory=list)  # hashes of the entries on the first page


@dataclass
class Poll:
    id: str  # of the note that keeps its bookmark
    last: Bookmark = field(default_factory=Bookmark)
    next: Bookmark | None = None  # once all that is new has been read
    unchanged: bool = False
    failure: str | None = None  # why older pages are missing

    def recall(self, noted: str) -> None:
        self.last = Bookmark(**json.loads(noted))

    def to_note(self) -> str | None:
        return json.dumps(asdict(self.next)) if self.next and not self.failure else None


def poll_of(url: str, options: ReadOptions) -> Poll:
    """Other flags may read the same answer as other articles, so they get another bookmark."""
    flags = replace(options, **_NOT_OF_THE_CONTENT)  # type: ignore[arg-type]
    address = short_hash(f"{without_keys(url)} {flags}", 12)
    # Enough to tell two readers' feeds at one address apart, and too little to confirm a password.
    return Poll(f"source {address} {short_hash(url, 2)}")


def short_hash(text: str, size: int) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=size).hexdigest()
