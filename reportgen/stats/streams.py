"""Random streams that depend on the seed and on names, never on what else was computed."""

import hashlib
import json

import numpy as np


def stream(seed: int, *names: str) -> np.random.Generator:
    digest = hashlib.sha256(json.dumps([seed, *names]).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))
