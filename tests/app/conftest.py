import pytest

from tests.machines import Fleet


@pytest.fixture
def fleet(tmp_path):
    with Fleet(tmp_path) as fleet:
        yield fleet
    for machine in fleet.machines:
        log = machine.log.read_text() if machine.log.exists() else ""
        print(f"--- {machine.name}\n{log}")
        assert "Traceback" not in log
