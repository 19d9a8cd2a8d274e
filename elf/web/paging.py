"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar
from urllib.parse import urlencode

from flask import request

T = TypeVar("T")

_LAST_PAGE = 10**6


@dataclass(frozen=True)
class Paged(Generic[T]):
    items: Sequence[T]
    first: int  # counted from 1
    total: int
    previous: str | None  # addresses, with the same filters
    next: str | None


def needed(size: int) -> int:
    """Return how many items to fetch to fill the requested page and know if another follows."""
    return _asked() * size + 1


def paged(items: Sequence[T], size: int) -> Paged[T]:
    """Return the requested page, or the last if the list has become shorter."""
    last = max(1, -(-len(items) // size))
    number = min(_asked(), last)
    start = (number - 1) * size
    return Paged(
        items=items[start : start + size],
        first=start + 1,
        total=len(items),
        previous=_address(number - 1) if number > 1 else None,
        next=_address(number + 1) if number < last else None,
    )


def _asked() -> int:
    return min(max(1, request.args.get("page", 1, type=int)), _LAST_PAGE)


def _address(number: int) -> str:
    filters = {name: value for name, value in request.args.items() if name != "token"}
    return "?" + urlencode({**filters, "page": number})
