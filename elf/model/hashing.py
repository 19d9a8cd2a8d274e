"""BLAKE2 without `hashlib`, which offers the same function but first loads all of OpenSSL."""

from _blake2 import blake2b

__all__ = ["blake2b"]
