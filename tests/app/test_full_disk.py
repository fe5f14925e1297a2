import resource
import sys

import pytest

import uberbot
from tests.machines import until


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit the file sizes of a running process")
def test_a_disk_that_takes_no_more_loses_nothing_and_heals(fleet):
    desk, laptop = fleet.joined("desk", "laptop", grace="2s")
    desk.home("here")
    resource.prlimit(desk.process.pid, resource.RLIMIT_FSIZE, (400_000, resource.RLIM_INFINITY))
    acknowledged = {}
    with pytest.raises(uberbot.Refused, match="cannot write to its disk"):
        for number in range(100):
            desk.remember(f"key{number}", text := f"{number} " * 10_000)
            acknowledged[f"key{number}"] = text
    assert acknowledged
    until(lambda: laptop.home().holder == "laptop")
    assert {memory.key: memory.text for memory in desk.recall()} == acknowledged
    laptop.remember("meanwhile", "merged")
    resource.prlimit(desk.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    for machine in desk, laptop:
        until(lambda m=machine: {row.key: row.text for row in m.recall()} == acknowledged | {"meanwhile": "merged"})
    until(lambda: laptop.home().holder == "desk")
    assert "the disk works again" in desk.log.read_text()
