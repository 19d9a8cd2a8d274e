"""Look through a whole cache for the damage that makes a search miss instead of fail."""

import os
import time
from contextlib import suppress

from elf.store.cache import Cache, has_checksum
from elf.workspace.files import private_file
from elf.workspace.stamps import stamp

_SMALL_BYTES = 4 << 20  # a larger cache takes too long to audit after every change
_INTERVAL = 86_400  # seconds
_PICKLES = """
    SELECT entry FROM memories UNION ALL SELECT problems FROM memory_files WHERE problems NOT NULL
"""
_IS_CONSISTENT = """
    SELECT (SELECT group_concat(files) FROM revision) = (SELECT count(*) || '' FROM memory_files)
        AND NOT EXISTS (SELECT file FROM memories EXCEPT SELECT file FROM memory_files)
"""
_IS_INDEXED = """
    SELECT (SELECT total(added - removed) FROM recall_shelves WHERE name = '') = count(*)
        AND count(*) = (SELECT count(DISTINCT id) FROM memories)
        AND count(*) = (SELECT count(*) FROM recall_documents JOIN recall_shelves ON shelf = number)
    FROM recall_documents
"""


def audit_if_due(cache: Cache) -> None:
    """Audit the cache daily, and a small one whenever its file has changed. Raise on damage."""
    record, seen = cache.path.with_suffix(".audited"), stamp(cache.path)
    with suppress(OSError):
        is_recent = abs(time.time() - os.path.getmtime(record)) < _INTERVAL
        is_large = os.path.getsize(cache.path) > _SMALL_BYTES
        if is_recent and (is_large or record.read_bytes() == seen.encode()):
            return
    with cache.if_writable():
        if sign := _sign_of_damage(cache):
            raise cache.damaged(sign)
        with suppress(OSError):
            private_file(record).write_bytes(seen.encode())


def _sign_of_damage(cache: Cache) -> str:
    if (verdict := cache.value("PRAGMA integrity_check(1)")) != "ok":
        return str(verdict)
    if not all(has_checksum(data) for (data,) in cache.read(_PICKLES)):
        return "a wrong checksum"
    if not cache.value(_IS_CONSISTENT):
        return "its tables disagree"
    if cache.value("SELECT 1 FROM sqlite_master WHERE name = 'recall_terms'"):
        cache.write("INSERT INTO recall_terms (recall_terms) VALUES ('integrity-check')")
        if not cache.value(_IS_INDEXED):
            return "its search index is incomplete"
    return ""
