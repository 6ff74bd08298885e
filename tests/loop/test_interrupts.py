import signal
import subprocess
import sys

import pytest

from tidy_lab.strategies import BUILT_IN

# In a process of its own, since the fault would kill it. The timer counts processor time, so load does not matter.
INTERRUPTED = """
import random, signal
import tidy_lab as tl
from tidy_lab.strategies import BUILT_IN, built_in

signal.signal(signal.SIGVTALRM, signal.default_int_handler)
moments = random.Random(0)
panel = tl.simulate(tl.Scenario.malicious(0.5, n_sources=30, rounds=300))
for name in BUILT_IN:
    strategy = tl.DBS(interval=2) if name == "DBS" else built_in(name)()
    expected = tl.replay(panel, strategy).mae()
    caught = 0
    while caught < 200:
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, moments.uniform(0.0001, 0.005), 1)
            while True:
                tl.replay(panel, strategy)
        except KeyboardInterrupt:
            caught += 1
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    print(name, tl.replay(panel, strategy).mae() == expected)
"""


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="this system has no interval timer")
def test_200_interrupts_of_each_strategy_leave_the_process_alive_and_right():
    printed = subprocess.check_output([sys.executable, "-c", INTERRUPTED], text=True)
    assert printed.splitlines() == [f"{name} True" for name in BUILT_IN]
