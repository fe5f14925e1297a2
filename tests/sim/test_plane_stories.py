from uberbot.actors.kinds import SHARED, THREAD
from uberbot.actors.verbs.status import ShowKey, ShowStatus

CHAIN = [("desk", "server"), ("server", "laptop")]


def ask(world, machine, request):
    return request.apply(world.cluster.nodes[machine].process.host.machine)


def rows(world, machine, section):
    return [(row.id, row.state, row.away) for row in getattr(ask(world, machine, ShowStatus()), section)]


def test_a_thread_shows_through_a_relay_and_asks_for_nothing_while_its_machine_is_away(make):
    world = make(links=CHAIN)
    world.report("laptop", "deploy", "approval")
    world.advance("5s")
    assert rows(world, "desk", "need") == [("laptop~deploy", "approval", False)]
    world.sleep("laptop")
    world.advance("3m")
    assert (rows(world, "desk", "need"), rows(world, "desk", "idle")) == ([], [("laptop~deploy", "approval", True)])
    world.answer("desk", "laptop", "deploy", "allow")
    world.wake("laptop")
    world.advance("3m")
    assert rows(world, "desk", "need") == [("laptop~deploy", "approval", False)]
    world.answer("desk", "laptop", "deploy", "allow")
    world.advance("3m")
    assert rows(world, "desk", "run") == [("laptop~deploy", "working", False)]


def test_a_routine_reports_itself_and_does_not_outlive_its_process(make):
    world = make(routines=[{"name": "digest", "every": "1h", "takes": "10m", "pin": "laptop"}])
    world.advance("61m")
    (row,) = ask(world, "desk", ShowStatus()).run
    assert (row.title, row.machine) == ("Routine: digest", "laptop")
    world.kill("laptop")
    world.restart("laptop")
    world.advance("3m")
    assert (rows(world, "desk", "run"), rows(world, "desk", "need")) == ([], [(row.id, "failed", False)])
    world.advance("70m")
    assert (rows(world, "desk", "need"), rows(world, "desk", "idle")) == ([], [(row.id, "idle", False)])


def test_old_threads_age_out_and_new_ones_take_their_keys(make):
    world = make(machines=["desk"])
    for day in range(3):
        for number in range(4):
            world.report("desk", f"job-{day}-{number}", "idle")
        assert len(rows(world, "desk", "idle")) == 4
        world.advance("25h")
    kept = list(world.cluster.nodes["desk"].disk.scan(THREAD.key(SHARED)))
    assert [register.shown for _, register in kept] == [None] * 4


def test_a_restored_machine_shows_a_thread_once_whichever_places_it_had(make):
    world = make(machines=["desk", "laptop"])
    world.backup("laptop")
    world.report("laptop", "first", "idle")
    world.report("laptop", "job", "working")
    world.advance("5s")
    world.partition([["desk"], ["laptop"]])
    world.restore("laptop")
    world.report("laptop", "job", "question")
    world.heal()
    world.advance("5m")
    assert (rows(world, "desk", "need"), rows(world, "desk", "run")) == ([("laptop~job", "question", False)], [])


def test_a_demoted_replica_becomes_a_bot_in_every_plane(make):
    world = make(links=CHAIN)
    assert ask(world, "desk", ShowStatus()).bots == []
    world.demote("laptop")
    world.advance("3m")
    assert [(bot.name, bot.machine) for bot in ask(world, "desk", ShowStatus()).bots] == [("uberbot", "laptop")]


def test_the_key_changes_whenever_the_plane_does_and_otherwise_once_a_minute(make):
    world, planes = make(links=CHAIN), {}

    def look(_):
        shown = ask(world, "desk", ShowStatus())
        assert planes.setdefault(ask(world, "desk", ShowKey()), shown) == shown

    def watch(seconds):
        until_s = world.now_s + seconds
        world.run_until(lambda _: look(_) or world.now_s >= until_s)

    world.report("laptop", "job", "failed")
    for step in [lambda: world.crash("server"), lambda: world.restart("server"), lambda: world.home("laptop")]:
        watch(200)
        step()
    watch(200)
    before = len(planes)
    watch(600)
    assert len({repr(shown) for shown in planes.values()}) >= 4
    assert len(planes) - before <= 11
