import json
import signal
import subprocess

import pytest

from tests.machines import UBERBOT, until
from uberbot import BadInput, Refused


def test_threads_reach_the_terminal_and_the_tools_of_every_machine(fleet):
    desk, laptop = fleet.joined("desk", "laptop")
    laptop.new_bot("Scout")
    laptop.edit_bot(bot="Scout", name="Ranger")
    laptop.json("thread", "report", "a", "--state", "failed", "--title", "\x1b]0;owned\x07\nBuild", "--project", "/p")
    laptop.report_thread("b", state="question", title="Which?")
    laptop.report_thread("c", state="idle", title="Finished")
    desk.report_thread("d", state="queued")
    until(lambda: desk.status().idle_n)

    status = desk.json("status")
    assert [row["id"] for row in status["need"] + status["run"]] == ["laptop~b", "laptop~a", "d"]
    assert [(bot["name"], bot["machine"]) for bot in status["bots"]] == [("Ranger", "laptop")]
    assert desk.status_counts() == "2 need you · 1 running"
    text, with_idle = desk.run("status").stdout, desk.run("status", "--idle", "--machine", "laptop").stdout
    assert "Build" in text and text.replace("\n", "").isprintable()
    assert [("Finished" in shown, "queued" in shown) for shown in (text, with_idle)] == [(False, True), (True, False)]

    def tool(name, **arguments):
        return desk.call("use_tool", name=name, arguments=json.dumps(arguments)).splitlines()

    assert tool("plane_read")[1].startswith("- laptop~b · question · Which? · - · ")
    assert tool("plane_read")[-1] == "Machines: desk (this machine), laptop (linked)"
    assert tool("plane_read", machine="laptop", idle=True)[-1].startswith("- laptop~c · idle · Finished")
    assert tool("machine_list") == ["- desk · this machine · home", "- laptop · linked · replica"]

    assert laptop.call("report_thread", id="a", state="idle", part="").state == "failed"
    desk.dismiss_thread("laptop~a")
    until(lambda: len(laptop.status().need) == 1)
    laptop.end(signal.SIGKILL)
    until(lambda: not desk.status().need)
    assert (desk.status().idle[0].id, desk.status().idle[0].away) == ("laptop~b", True)
    with pytest.raises(Refused, match="laptop is away"):
        desk.dismiss_thread("laptop~b")


def test_watching_a_thread_whose_process_dies_and_a_machine_that_restarts(fleet):
    (desk,) = fleet.up("desk")
    with pytest.raises(Refused, match="--web off"):
        desk.web()
    for wrong in [("a~b", "idle"), ("a", "done"), ("", "idle"), ("a\n", "idle")]:
        with pytest.raises(BadInput):
            desk.report_thread(*wrong)
    with (
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as job,
        subprocess.Popen([UBERBOT, "status", "--watch", "--json"], env=desk.env, stdout=subprocess.PIPE) as watch,
    ):

        def next_with(field):
            return next(status[field] for status in map(json.loads, watch.stdout) if status.get(field))

        try:
            desk.report_thread("job", "working", "Encode", pid=job.pid)
            assert next_with("run")[0]["title"] == "Encode"
            job.communicate()
            assert next_with("need")[0]["detail"] == "its process ended"
            desk.end()
            assert next_with("error")
            desk.start()
            assert next_with("need")[0]["title"] == "Encode"
        finally:
            watch.send_signal(signal.SIGINT)
    assert watch.returncode == 0
