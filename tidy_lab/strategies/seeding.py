"""Random numbers for one step of one question. They are those of `np.random.default_rng(key)`."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence

KEYS_REMEMBERED = 8192


def generator(*key: int) -> np.random.Generator:
    seed: Any = Seed(key)
    return np.random.Generator(np.random.PCG64(seed))


class Seed(ISpawnableSeedSequence):
    """Hashing a key is a tenth of a simple strategy's round, and the runs of a sweep share their keys."""

    def __init__(self, key: tuple[int, ...]):
        self.key = key

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        return _hashed(self.key, n_words, dtype)

    def spawn(self, n_children: int) -> Any:
        return self._sequence.spawn(n_children)

    @cached_property
    def _sequence(self) -> np.random.SeedSequence:
        return np.random.SeedSequence(self.key)


@lru_cache(maxsize=KEYS_REMEMBERED)
def _hashed(key: tuple[int, ...], n_words: int, dtype: Any) -> Any:
    return np.random.SeedSequence(key).generate_state(n_words, dtype)
