import pickle

import numpy as np

from tidy_lab.strategies.seeding import generator


def test_the_numbers_are_numpys_own_each_time_also_after_spawning_or_pickling():
    def draws(rng):
        children = [*rng.spawn(1), *rng.spawn(1)]
        return [each.random() for each in [rng, *children, pickle.loads(pickle.dumps(rng))]]

    expected = draws(np.random.default_rng([2**40, 7, 2]))
    assert draws(generator(2**40, 7, 2)) == draws(generator(2**40, 7, 2)) == expected
