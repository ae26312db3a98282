"""Content digests, by which a session knows what it already holds."""

import hashlib
from collections.abc import Sequence

import numpy as np

from pilehit.engine.strikes import Hit, Strike


def hit_digest(hit: Hit) -> int:
    """Leaves out gain and pre-trigger, which the user may give differently at a second import."""
    numbers = np.array([hit.channel, hit.rate_hz, hit.time_s], "<f8")
    content = hit.samples if len(hit.samples) else np.array(sorted(hit.stored.values()), "<f8")
    return _digest(numbers, content)


def strike_digest(strike: Strike, hit_digests: Sequence[int]) -> int:
    features = strike.features.values if strike.features else ()
    where = np.frombuffer(strike.origin.encode(), np.uint8)
    return _digest(np.array(hit_digests, "<u8"), np.asarray(features, "<f8"), where)


def _digest(*arrays: np.ndarray) -> int:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return int.from_bytes(digest.digest()[:8])
