"""The first seeds of `make campaign`, and those that have found a fault."""

import pytest

from campaign import trial


@pytest.mark.parametrize("seed", [*range(50), 276, 456, 1392, 1608, 1609, 1833])
def test_nothing_is_wrong_and_little_is_missed(seed):
    outcome = trial.run(seed)
    assert not outcome.failures, f"make campaign ARGS={seed}\n{outcome.story}"
