"""The windows of time that a store's relations are found in."""

from kbuilder.relations.profiles import Windows, default_windows
from kbuilder.settings import Settings
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ARTICLE, NOTE

_WINDOW_NOTE = "window days"
_STRAY_SHARE = 0.01  # at either end: a few misdated articles do not make a corpus long


def windows_changed(store: Store, settings: Settings) -> bool:
    """Whether the last build used other windows than the next will, which must then be full."""
    return built_windows(store) not in (None, next_windows(store, settings))


def built_windows(store: Store) -> Windows | None:
    """The windows of the last build."""
    noted = store.read(NOTE, where={"id": [_WINDOW_NOTE]})["value"]
    return Windows(int(noted[0])) if len(noted) else None


def next_windows(store: Store, settings: Settings) -> Windows:
    """The windows of the next full build."""
    if settings.window_days:
        return Windows(settings.window_days)
    outmost = 1 + round(_STRAY_SHARE * max(store.count(ARTICLE) - 1, 0))
    earliest, latest = (
        store.extremes(ARTICLE, "published", outmost, {}, highest=end) for end in (False, True)
    )
    return default_windows((latest[-1] - earliest[-1]).days if latest else 0)


def stage_windows(store: Store, changes: Changes, windows: Windows) -> None:
    if built_windows(store) != windows:
        changes.put(NOTE, NOTE.frame([{"id": _WINDOW_NOTE, "value": str(windows.days)}]))
