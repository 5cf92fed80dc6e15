"""What later formats need of the edits in an earlier one."""

from kbuilder.store import Store
from kbuilder.store.changes import Changes


def stage_from_format_1(store: Store, changes: Changes) -> None:
    """So far, they are stored as before."""
