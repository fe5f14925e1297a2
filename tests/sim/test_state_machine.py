from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from uberbot.sim import Scenario, World

NAMES = ["a", "b", "c"]
machines = st.sampled_from(NAMES)


class Outages(RuleBasedStateMachine):
    """Does anything to a world in any order. Every promise holds at each point, and again after calm."""

    def __init__(self):
        super().__init__()
        routines = [{"name": "free", "every": "45s"}, {"name": "careful", "every": "70s", "never_twice": True}]
        self.world = World(Scenario(NAMES, grace="1m", page_keys=2, routines=routines))
        for machine in NAMES:
            self.world.backup(machine)

    @rule(duration=st.sampled_from([0.01, 0.04, 1, 15, 59, 64, 130]))
    def wait(self, duration):
        self.world.advance(duration)

    @rule(
        machine=machines, verb=st.sampled_from(["crash", "kill", "stop", "restart", "sleep", "wake", "restore", "home"])
    )
    def disturb(self, machine, verb):
        getattr(self.world, verb)(machine)

    @rule(machine=machines)
    def isolate(self, machine):
        self.world.partition([[machine], [other for other in NAMES if other != machine]])

    @rule()
    def heal(self):
        self.world.heal()

    @rule(machine=machines, by=st.sampled_from([-200, 30, 86400]))
    def skew(self, machine, by):
        self.world.skew(machine, by)

    @rule(machine=machines, to=machines | st.just(""))
    def pin(self, machine, to):
        self.world.pin(machine, "free", to)

    @rule(machine=machines, text=st.none() | st.text(max_size=2))
    def write(self, machine, text):
        self.world.forget(machine, "k") if text is None else self.world.remember(machine, "k", text)

    @rule()
    def carry_on_in_a_fork(self):
        self.world = self.world.fork()

    @invariant()
    def the_promises_hold(self):
        assert [check.detail for check in self.world.result().checks if not check.ok] == []

    def teardown(self):
        self.world.heal()
        for machine in NAMES:
            self.world.restart(machine)
        self.world.advance("3m")
        self.the_promises_hold()
        assert len({repr(self.world.shown(machine)["memory"]) for machine in NAMES}) == 1


TestOutages = Outages.TestCase
TestOutages.settings = settings(max_examples=30, stateful_step_count=25)
