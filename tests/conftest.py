import gc
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from uberbot.sim import Scenario, World

# The tests start hundreds of Python processes, and each would otherwise compile all that it imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

gc.set_threshold(50_000, 5, 5)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(params=["step", "trio"])
def make(request):
    """Makes worlds on one engine, and has every promise checked on each at the end of the test."""
    worlds = []

    def world(machines=("desk", "laptop", "server"), **fields):
        worlds.append(World(Scenario(machines=machines, **fields), engine=request.param))
        return worlds[-1]

    yield world
    assert [check.detail for world in worlds for check in world.result().checks if not check.ok] == []


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not on PATH")
    expect.set_options(timeout=30_000)
    cheap = ["--disable-gpu", "--disable-software-rasterizer"]  # Emulating a GPU costs more than the pages do.
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=cheap) as browser:
        yield browser
