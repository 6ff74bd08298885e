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
        data = encode(waiting)
        self._store.value("INSERT OR IGNORE INTO shelf VALUES ('sample', ?)", data)
        packer = zlib.compressobj(zdict=self._sample)
        self._store.value("REPLACE INTO shelf VALUES (?, ?)", json.dumps(key), packer.compress(data) + packer.flush())

    def __getitem__(self, key: tuple[Any, ...]) -> Any:
        return _unpack(self._store.value("SELECT data FROM shelf WHERE key = ?", json.dumps(key)), self._sample)

    @property
    def _sample(self) -> bytes:
        """The first question to be shelved. The others are much like it, so they are compressed against it."""
        return self._store.value("SELECT data FROM shelf WHERE key = 'sample'") or b""


def _unpack(data: bytes | None, sample: bytes = b"") -> Any:
    try:
        unpacker = zlib.decompressobj(zdict=sample)
        whole = unpacker.decompress(data or b"")
        if not unpacker.eof:
            raise LostCacheError
        return decode(whole)
    except (zlib.error, ValueError) as error:
        raise LostCacheError from error
