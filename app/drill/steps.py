"""Which of a scenario's steps a drill can take, and the verb that a person would use for each request."""

from uberbot.sim import steps
from uberbot.sim.cluster import Cluster
from uberbot.sim.steps import bot_asks, machine_faults, membership, network_faults, routine_asks, talk, threads

_FAULTS = (
    network_faults.Reshape,
    machine_faults.Crash,
    machine_faults.Stop,
    machine_faults.Restart,
    machine_faults.Sleep,
    machine_faults.Wake,
    machine_faults.Skew,
    machine_faults.Backup,
    machine_faults.Restore,
)


def request_of(action: steps.Action) -> tuple[str, dict[str, object]] | None:
    bot: dict[str, object] = {"bot": Cluster.bot}
    match action:
        case bot_asks.Remember(_, key, text):
            return "remember", bot | {"key": key, "text": text}
        case bot_asks.Forget(_, key):
            return "forget", bot | {"key": key}
        case bot_asks.Edit(_, key, text):
            return "edit_bot", bot | {key: text}
        case bot_asks.Home():
            return "make_home", bot
        case bot_asks.Zone(_, zone):
            return "set_zone", bot | {"zone": zone}
        case routine_asks.Pin(_, name, to, force):
            return "pin_routine", bot | {"name": name, "to": to or "none", "force": force}
        case routine_asks.Reword(_, name, text):
            return "reword_routine", bot | {"name": name, "text": text}
        case routine_asks.Pause(_, name) | routine_asks.Resume(_, name) | routine_asks.Remove(_, name):
            return f"{action.verb()}_routine", bot | {"name": name}
        case bot_asks.Join():
            return "join", {"uid": Cluster.bot}
        case membership.Leave():
            return action.verb(), {}
        case membership.Unlink(_, peer):
            return "unlink", {"machine": peer}
        case talk.Say(_, text):
            return "say", bot | {"text": text}
        case talk.Cancel():
            return "cancel", bot
        case talk.Post(_, room, text):
            return "post", {"room": room, "text": text}
        case talk.Open(_, room):
            return "open_room", {"room": room}
        case threads.Report(_, thread, state, title):
            return "report_thread", {"id": thread, "state": state, "title": title}
    return None


def playable(action: steps.Action) -> bool:
    if isinstance(action, machine_faults.Crash):
        return action.on is None
    return isinstance(action, _FAULTS) or request_of(action) is not None
