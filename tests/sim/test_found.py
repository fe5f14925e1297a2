"""Scenarios that once found a fault in our own code."""

from pathlib import Path

import pytest

from uberbot.sim import run


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("found").glob("*.toml")), ids=lambda path: path.stem)
def test_a_fault_that_was_found_stays_fixed(path):
    assert [check.detail for check in run(path).checks if not check.ok] == []
