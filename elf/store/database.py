"""An SQLite file that several threads and processes share, and that survives being damaged."""

import os
import re
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from elf.model.errors import ElfError
from elf.workspace.files import private_file

Parameters = Sequence[Any] | Mapping[str, Any]
P = ParamSpec("P")
T = TypeVar("T")

WAIT_SECONDS = 2.0  # for another writer; hosts give a hook five
OLDEST_SQLITE = (3, 36)  # for RETURNING, and for a database in memory that threads share
_BUSY = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL}
_DAMAGED = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
# One statement, since another process may migrate the file between two.
_VERSION_AND_NAMES = """
    SELECT user_version, (SELECT group_concat(name, ' ') FROM sqlite_master)
    FROM pragma_user_version
"""


class StoreError(ElfError):
    """The database cannot be used just now."""


class StoreBusyError(StoreError):
    """Another process holds the lock."""


class StoreDamagedError(StoreError):
    """The file was corrupt and has been discarded. A retry starts with a new one."""


def retry_after_damage(work: Callable[[], T]) -> T:
    try:
        return work()
    except StoreDamagedError:
        return work()


def retried_after_damage(work: Callable[P, T]) -> Callable[P, T]:
    @wraps(work)
    def retried(*args: P.args, **kwargs: P.kwargs) -> T:
        return retry_after_damage(lambda: work(*args, **kwargs))

    return retried


class _ForeignFileError(sqlite3.DatabaseError):
    """An SQLite file whose tables are not ELF's. It is treated as damage."""

    sqlite_errorcode = sqlite3.SQLITE_NOTADB


class Database:
    """Opens on first use, one connection per thread, migrated to the newest schema."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.generation = 0  # grows when the file is replaced: drop whatever was read from it
        self.notices: list[str] = []  # for the person
        self._local = threading.local()
        self._connections: dict[int, sqlite3.Connection] = {}  # by thread
        self._inode: int | None = None
        self._replacing = threading.RLock()  # over `_inode` and `generation`
        self.in_memory = False

    def migrations(self) -> Sequence[str]:
        """Return the SQL scripts, oldest first. A file's version is how many it has run."""
        return ()

    def discard(self) -> None:
        """Delete a damaged file."""
        for file in self.files():
            file.unlink(missing_ok=True)

    def is_damage(self, error: Exception) -> bool:
        is_cut_short = getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_IOERR_SHORT_READ
        return is_cut_short or error_code(error) in _DAMAGED

    def files(self) -> list[Path]:
        return [self.path.with_name(self.path.name + suffix) for suffix in ("", "-wal", "-shm")]

    def read(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        try:
            return self.connection.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._translated(error) from error

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """Return the first column of the first row, or None."""
        rows = self.read(sql, parameters)
        return rows[0][0] if rows else None

    def write(self, sql: str, parameters: Parameters = ()) -> int:
        """Run one statement, and return how many rows it changed."""
        with self.transaction() as connection:
            return connection.execute(sql, parameters).rowcount

    def transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        """Begin a transaction, or join one. It locks at once: a later lock would not wait."""
        connection = self._connections.get(threading.get_ident())
        is_nested = connection is not None and connection.in_transaction
        return nullcontext(self.connection) if is_nested else self._transaction()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            connection = self.connection
            self._retry(connection, "BEGIN IMMEDIATE")
            try:
                yield connection
                connection.commit()
            except BaseException:
                with suppress(sqlite3.ProgrammingError):  # damage has closed it
                    connection.rollback()
                raise
        except sqlite3.DatabaseError as error:
            raise self._translated(error) from error

    @contextmanager
    def waiting(self, seconds: float) -> Iterator[None]:
        """Set how long this thread waits for another writer, within the block."""
        before, self._local.wait = self._wait, seconds
        try:
            yield
        finally:
            self._local.wait = before

    @contextmanager
    def if_writable(self) -> Iterator[None]:
        """Abandon the block if the database is locked or the disk is full. Damage still raises."""
        try:
            with self.waiting(0.02):
                yield
        except StoreError as error:
            if isinstance(error, StoreDamagedError):
                raise

    def recovering(self, work: Callable[[], T]) -> T:
        """Run `work` on the file that is there now, and again on a new one if that is damaged."""
        self.reopen_if_replaced()
        return retry_after_damage(work)

    @property
    def connection(self) -> sqlite3.Connection:
        """This thread's connection. An open transaction keeps it, even to a replaced file."""
        connection = self._connections.get(threading.get_ident())
        if connection is None or (self._is_outdated() and not connection.in_transaction):
            self._disconnect()
            connection = self._connections[threading.get_ident()] = self._open()
        return connection

    def require_on_disk(self, otherwise: str = "nothing was kept") -> None:
        """Raise if the database has fallen back to memory, where nothing outlives the process."""
        if self.in_memory:
            raise StoreError(f"{self.path} cannot be written, so {otherwise}.")

    def reopen_if_replaced(self) -> None:
        """Reconnect at the next use if the file has been deleted or replaced."""
        with self._replacing:
            if self._inode is not None and self._inode != self._current_inode():
                self._next_generation()

    def start_afresh(self) -> None:
        """Discard the damaged file. The next use creates a new one."""
        self._disconnect()  # Windows will not move an open file
        with self._replacing:
            if self._is_outdated():
                return  # another thread got there first
            if self._inode is not None and self._inode == self._current_inode():  # or a process
                self.discard()
            self._next_generation()

    def take_notices(self) -> list[str]:
        taken, self.notices = self.notices, []
        return taken

    def close(self) -> None:
        self._next_generation()
        while self._connections:
            self._connections.popitem()[1].close()

    @property
    def _wait(self) -> float:
        return getattr(self._local, "wait", WAIT_SECONDS)

    def _current_inode(self) -> int | None:
        with suppress(OSError):
            return os.stat(self.path).st_ino
        return None

    def _is_outdated(self) -> bool:
        return getattr(self._local, "generation", None) != self.generation

    def _next_generation(self) -> None:
        self._inode = None
        self.generation += 1

    def _disconnect(self) -> None:
        if connection := self._connections.pop(threading.get_ident(), None):
            connection.close()

    def _open(self) -> sqlite3.Connection:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise StoreError(
                f"ELF needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or newer, and this Python "
                f"has {sqlite3.sqlite_version}. Install ELF with a newer Python, such as uv's."
            )
        if not self.in_memory:
            try:
                self._find_file()
                return self._connect(self.path.absolute().as_uri())
            except (OSError, sqlite3.OperationalError) as error:
                if error_code(error) in _BUSY or self.is_damage(error):
                    raise
                self._move_to_memory(error)
        self._local.generation = self.generation
        return self._connect(f"file:/elf-{id(self)}?vfs=memdb")

    def _find_file(self) -> None:
        with self._replacing:
            self.reopen_if_replaced()  # or another thread would stay with the old file
            # A process that still has a deleted file open would lend the new one its log's index.
            orphans = [file for file in self.files()[1:] if file.exists()]
            for file in () if self.path.exists() else orphans:
                file.unlink(missing_ok=True)
            private_file(self.path)
            self._inode = self._current_inode()
            self._local.generation = self.generation

    def _move_to_memory(self, error: Exception) -> None:
        with self._replacing:
            if not self.in_memory:
                self.in_memory = True
                self._next_generation()
                self.notices.append(
                    f"ELF cannot write {self.path} ({error}), so it keeps this in memory for now."
                )

    def _connect(self, uri: str) -> sqlite3.Connection:
        connection = sqlite3.connect(
            uri, uri=True, timeout=0.002, isolation_level=None, check_same_thread=False
        )
        try:
            self._retry(connection, "PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA secure_delete = ON")
            # At the default of 1,000 pages, one tool event in a hundred would wait for the disk.
            connection.execute("PRAGMA wal_autocheckpoint = 8000")
            self._migrate(connection)
        except BaseException as error:
            connection.close()
            if isinstance(error, UnicodeDecodeError):  # of SQLite's message, which quotes it
                raise _ForeignFileError("its schema is not text") from error
            raise
        return connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        scripts = self.migrations()
        if not scripts or self._version(connection, scripts) >= len(scripts):
            return
        self._retry(connection, "BEGIN IMMEDIATE")
        with connection:
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            for number, script in enumerate(scripts[version:], version + 1):
                for statement in _statements(script):
                    connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {number}")

    def _version(self, connection: sqlite3.Connection, scripts: Sequence[str]) -> int:
        version, names = self._retry(connection, _VERSION_AND_NAMES).fetchone()
        if version <= 0 and (version or names):
            raise _ForeignFileError("it is another program's database")
        tables = re.findall(r"CREATE TABLE (\w+) \(", "".join(scripts[:version]))
        if missing := set(tables).difference((names or "").split()):
            raise _ForeignFileError(f"it has no table {min(missing)}")
        return int(version)

    def _retry(self, connection: sqlite3.Connection, sql: str) -> sqlite3.Cursor:
        # SQLite's own wait backs off to 100 ms, which starves one of several busy writers.
        deadline = time.monotonic() + self._wait
        while True:
            try:
                return connection.execute(sql)
            except sqlite3.OperationalError as error:
                if error_code(error) not in _BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.0005)

    def _translated(self, error: sqlite3.DatabaseError) -> StoreError:
        if error_code(error) in _BUSY:
            return StoreBusyError(f"{self.path} is locked by another process.")
        if self.is_damage(error):
            self.start_afresh()
            return StoreDamagedError(f"{self.path} was damaged ({error}).")
        if isinstance(error, sqlite3.IntegrityError | sqlite3.ProgrammingError):
            raise error  # a bug, and no state of the file
        return StoreError(f"{self.path} cannot be used: {error}.")


def error_code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _statements(script: str) -> Iterator[str]:
    """Split a script into statements. `executescript` would commit, and so release the lock."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
