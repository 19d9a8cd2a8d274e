"""Store latencies as a histogram, which stays small however many events there are."""

import math
from collections.abc import Mapping

PREFIX = "latency/"
_STEP = 1.1  # each bucket is so much wider than the last, and a percentile so nearly right
_SHORTEST_MS = 0.01


def tally_name(event: str, milliseconds: float) -> str:
    return f"{PREFIX}{event}/{math.ceil(math.log(max(milliseconds, _SHORTEST_MS), _STEP))}"


def read_name(name: str) -> tuple[str, int]:
    """Split a tally's name into its event and bucket."""
    event, _, bucket = name.removeprefix(PREFIX).rpartition("/")
    return event, int(bucket)


def percentile(buckets: Mapping[int, int], share: float) -> float | None:
    remaining = share * sum(buckets.values())
    for bucket in sorted(buckets):
        remaining -= buckets[bucket]
        if remaining <= 0:
            return round(_STEP**bucket, 2)
    return None
