"""A monitor's SQLite database: its settings, its log and its cache. docs/monitor.md has the format."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tidy_lab.monitor.labels import Entry, Question, plain

APPLICATION_ID = int.from_bytes(b"tidy")
VERSION = 2
PATIENCE = 600  # seconds to wait for another process
_SCHEMA = f"""
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {VERSION};
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT);
    CREATE TABLE log (id INTEGER PRIMARY KEY, call TEXT, round, item TEXT, details TEXT, checksum INTEGER);
    CREATE INDEX log_by_question ON log (round, item);
    CREATE TABLE snapshots (entry INTEGER PRIMARY KEY, data BLOB);
    CREATE TABLE shelf (key TEXT PRIMARY KEY, data BLOB) WITHOUT ROWID;
"""
_as_json = json.JSONEncoder(separators=(",", ":"), default=plain).encode


class NotADatabaseError(ValueError):
    pass


class Connection(sqlite3.Connection):
    """Closes when it is let go, so a monitor needs no `close`."""

    def __del__(self) -> None:
        self.close()


def connect(path: Path | None = None) -> Connection:
    """Without a path, a private database, which SQLite moves from memory to a temporary file as it grows."""
    connection = sqlite3.connect(path or "", timeout=PATIENCE, check_same_thread=False, factory=Connection)
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection


class Store:
    """The file at `path` itself or, without one, a new private database."""

    def __init__(self, path: Path | None = None):
        self.path = path
        self.name = str(path or "The monitor")
        self._connection: Connection | None = connect(path)
        if path is None:
            self._connection.executescript(_SCHEMA)
        elif self.value("PRAGMA application_id") != APPLICATION_ID:
            raise damaged(path, "it is empty, or another kind of database")
        check_version(self.name, self.value("PRAGMA user_version"))

    def copy(self) -> "Store":
        """A private copy, as of one moment."""
        twin = Store()
        twin.name = self.name
        self.connection.backup(twin.connection)
        return twin

    @property
    def connection(self) -> Connection:
        """A closed file is opened for one reading at a time."""
        return self._connection or connect(self.path)

    @property
    def is_closed(self) -> bool:
        return self._connection is None

    def close(self) -> None:
        self.connection.close()
        self._connection = None

    def rows(self, sql: str, *parameters: Any) -> Iterator[Any]:
        try:
            yield from self.connection.execute(sql, parameters)
        except sqlite3.OperationalError as error:  # such as a full disk
            raise OSError(f"{self.name} cannot be used: {error}.") from error
        except sqlite3.DatabaseError as error:
            kind = NotADatabaseError if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB else ValueError
            raise kind(*damaged(self.name, str(error)).args) from error

    def value(self, sql: str, *parameters: Any) -> Any:
        """Run a statement, and give its first value, if any."""
        rows = list(self.rows(sql, *parameters))
        return rows[0][0] if rows else None

    def setting(self, name: str) -> Any:
        return json.loads(self.value("SELECT value FROM settings WHERE name = ?", name) or "null")

    def set(self, **settings: Any) -> None:
        for name, value in settings.items():
            self.value("REPLACE INTO settings VALUES (?, ?)", name, _as_json(value))

    def entries(self, condition: str, *parameters: Any) -> Iterator[Entry]:
        """The entries of the log that meet a condition, in order."""
        for id, call, round, item, details, crc in self.rows(
            f"SELECT * FROM log WHERE {condition} ORDER BY id", *parameters
        ):
            if crc != checksum(call, round, item, details):
                raise damaged(self.name, f"entry {id} does not match its checksum")
            yield {"id": id, "call": call, "round": round, "item": item} | json.loads(details)

    def about(self, question: Question) -> dict[str, Entry]:
        """A question's entries, by call."""
        return {entry["call"]: entry for entry in self.entries("round = ? AND item IS ?", *question)}

    def write(self, entry: Entry) -> int:
        """Append an entry or, if it has an id, put it in that one's place. Returns its id."""
        details = dict(entry)
        id, *columns = (details.pop(name, None) for name in ("id", "call", "round", "item"))
        columns.append(_as_json(details))
        self.mark_changed()
        self.value("REPLACE INTO log VALUES (?, ?, ?, ?, ?, ?)", id, *columns, checksum(*columns))
        return self.value("SELECT last_insert_rowid()")

    def erase(self, entry: Entry) -> None:
        self.value("DELETE FROM log WHERE id = ?", entry["id"])
        self.mark_changed()

    def mark_changed(self) -> None:
        self.value("REPLACE INTO settings VALUES ('revision', printf('\"%s\"', hex(randomblob(16))))")

    def __getstate__(self) -> tuple[str, bytes]:
        return self.name, self.connection.serialize()

    def __setstate__(self, state: tuple[str, bytes]) -> None:
        self.path = None
        self.name, data = state
        self._connection = connect()
        self._connection.deserialize(data)


def check_version(name: Any, version: int) -> None:
    if version > VERSION:
        raise ValueError(
            f"{name} has format version {version}, which is newer than this tidy_lab reads ({VERSION}). "
            "Upgrade tidy_lab."
        )


def damaged(name: Any, cause: str) -> ValueError:
    return ValueError(f"{name} is damaged or is not a saved monitor: {cause}. Restore it from a backup.")


def checksum(*columns: Any) -> int:
    return zlib.crc32(" ".join(map(str, columns)).encode())
