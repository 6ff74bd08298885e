"""What a monitor derives from its log and keeps, so as not to replay it. All of it can be thrown away."""

import json
import zlib
from itertools import pairwise
from typing import Any

from tidy_lab.monitor.snapshots import decode, encode
from tidy_lab.monitor.store import Store


class LostCacheError(Exception):
    """Something in the cache is missing or spoilt."""


class Cache:
    """Snapshots of the state, by the last entry that they include, and the shelf of questions that wait."""

    def __init__(self, store: Store, made_by: str):
        self._store = store
        if store.setting("cached_by") != made_by:
            self.clear()
            store.set(cached_by=made_by)

    def clear(self) -> None:
        self._store.value("DELETE FROM snapshots")
        self._store.value("DELETE FROM shelf")

    def latest(self) -> tuple[int, Any]:
        """The latest snapshot and its entry; or 0 and None."""
        entry = self._store.value("SELECT max(entry) FROM snapshots")
        if entry is None:
            return 0, None
        return entry, _unpack(self._store.value("SELECT data FROM snapshots WHERE entry = ?", entry))

    def add(self, entry: int, state: Any) -> None:
        """Older snapshots are thinned until gaps grow with age: a few dozen remain, and going back costs its length."""
        entries = [row[0] for row in self._store.rows("SELECT entry FROM snapshots ORDER BY entry DESC")]
        if entry in entries:
            return
        data = zlib.compress(encode(state), level=0)  # for its checksum: arrays of floats hardly shrink
        self._store.value("INSERT INTO snapshots VALUES (?, ?)", entry, data)
        newer = entry
        for middle, older in pairwise(entries):
            if newer - older <= entry - newer:
                self._store.value("DELETE FROM snapshots WHERE entry = ?", middle)
            else:
                newer = middle

    def drop_from(self, entry: int) -> None:
        self._store.value("DELETE FROM snapshots WHERE entry >= ?", entry)

    def __setitem__(self, key: tuple[Any, ...], waiting: Any) -> None:
        self._store.value("REPLACE INTO shelf VALUES (?, ?)", json.dumps(key), zlib.compress(encode(waiting)))

    def __getitem__(self, key: tuple[Any, ...]) -> Any:
        data = self._store.value("SELECT data FROM shelf WHERE key = ?", json.dumps(key))
        return _unpack(data)


def _unpack(data: bytes | None) -> Any:
    try:
        return decode(zlib.decompress(data or b""))
    except (zlib.error, ValueError) as error:
        raise LostCacheError from error
