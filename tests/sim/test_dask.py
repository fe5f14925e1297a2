import subprocess
import sys
from contextlib import ExitStack

from distributed import Client

from uberbot.sim import sweep


def test_a_sweep_on_dask_survives_a_killed_worker_and_gives_the_same_result(tmp_path):
    with ExitStack() as stack:

        def dask(role, *options):
            common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", role, *common, "--scheduler-file", tmp_path / "at.json", *options]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", "0")
        victim, _ = (dask("worker", "--no-nanny", "--nthreads", "1") for _ in range(2))
        client = stack.enter_context(Client(scheduler_file=tmp_path / "at.json", set_as_default=False, timeout=120))
        client.wait_for_workers(2, timeout=120)
        unfinished = []

        def kill_one(found):
            if found.seeds == 1:
                unfinished.extend(client.processing().values())
                victim.kill()

        remote = sweep(14, scheduler=client.scheduler.address, plant="ack-before-commit", progress=kill_one)
    assert all(unfinished), "both workers had work in hand when one was killed"
    assert remote.failures
    assert remote == sweep(14, jobs=1, plant="ack-before-commit")
