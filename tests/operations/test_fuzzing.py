"""Every parser of ours takes what is sound, or refuses in its one way. Most inputs are sound ones with a flaw."""

import json
import os
import shutil
import tomllib
from contextlib import closing, suppress
from importlib.resources import files
from pathlib import Path

import tomli_w
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from uberbot import BadInput, Refused
from uberbot.actors import codec
from uberbot.actors.frames import Ack, Beat, Broadcast, Hello, Page
from uberbot.actors.requests import VERBS, hints
from uberbot.app import archive, control
from uberbot.app.folder import Folder
from uberbot.app.snapshot import Snapshot
from uberbot.core.lease import Ballot
from uberbot.core.registers import Register, Version
from uberbot.core.stamps import Stamp
from uberbot.sim import Scenario, World
from uberbot.transport.endpoints import parse_address
from uberbot.transport.invites import Invite

quickly = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 100)), suppress_health_check=list(HealthCheck))

EDGES = [0, -1, 2**63, 10**400, 1e308, float("inf"), float("nan"), "", " ", "\0", "9" * 5000, "²", "a/b", "1e9d"]
scalars = st.sampled_from(EDGES) | st.booleans() | st.integers() | st.floats() | st.text(max_size=9)
toml_values = scalars | st.datetimes() | st.times() | st.lists(scalars, max_size=3) | st.just({"a": {}})
json_values = scalars | st.sampled_from([None, "\ud800", {}, {"a": []}, [[]]]) | st.lists(scalars, max_size=3)


@st.composite
def flawed(draw, value, values):
    """`value`, with one part replaced or left out."""
    if not isinstance(value, dict | list) or not value:
        return draw(values)
    at = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    changed, how = value.copy(), draw(st.integers(0, 7))
    if how == 7:
        del changed[at]
    else:
        changed[at] = draw(values if how == 6 else flawed(value[at], values))
    return changed


@st.composite
def spliced(draw, data, noise):
    start = draw(st.integers(0, len(data)) | st.integers(max(0, len(data) - 300), len(data)))
    inserted = draw(noise)
    return data[:start] + inserted + data[start + draw(st.sampled_from([len(inserted), 0, 1, len(data)])) :]


STAMP = Stamp(5, 0, "desk.1")
FRAMES = [
    Hello("desk.1", 1, {"desk.1": 3}),
    Page((("uber/memory/key", Register((Version(STAMP, 1, "text"),), (("desk.1", 1),))),), {"desk.1": 3}, 1, 1),
    Broadcast("desk.1", 1, "uber", Beat(Ballot(1, STAMP, "desk", "silence"))),
    Ack(),
]
frames = st.sampled_from([json.loads(codec.encode(frame)) for frame in FRAMES]).flatmap(
    lambda f: flawed(f, json_values)
)


@quickly
@given(frames.map(json.dumps) | st.binary())
@example("[" * 100_000)
def test_a_frame_is_garbled_or_survives_another_trip(data):
    try:
        frame = codec.decode(data)
    except codec.Garbled:
        return
    with suppress(UnicodeEncodeError):  # Half a character, which ends the connection that would forward it.
        assert codec.decode(codec.encode(frame)) == frame


INVITE = Invite("m" * 26, "127.0.0.1:7433", "secret")


@quickly
@given(spliced(INVITE.line(), st.text(max_size=4)) | st.text())
def test_an_invite_is_refused_or_is_the_one_that_was_made(text):
    with suppress(BadInput):
        assert Invite.parse(text) == INVITE


@quickly
@given(spliced("[::1]:7433,desk.lan:1", st.text(max_size=4)) | st.sampled_from(EDGES).map(str))
def test_an_address_is_refused_or_reads_back(text):
    with suppress(BadInput):
        endpoints = parse_address(text)
        assert parse_address(",".join(map(str, endpoints))) == endpoints


TABLES = [tomllib.loads((files("uberbot.sim") / f"scenarios/{name}.toml").read_text()) for name in Scenario.bundled()]
scenario_files = st.sampled_from(TABLES).flatmap(
    lambda table: (
        flawed(table, toml_values).map(lambda t: tomli_w.dumps(t).encode())
        | spliced(tomli_w.dumps(table).encode(), st.binary(max_size=3))
    )
)


@quickly
@given(data=scenario_files)
@example(data=b"machines = " + b"[" * 100_000)
def test_a_scenario_is_refused_or_saves_as_itself(tmp_path, data):
    (path := tmp_path / "scenario.toml").write_bytes(data)
    try:
        scenario = Scenario.load(path)
    except BadInput:
        return
    scenario.save(path)
    assert Scenario.load(path).to_toml() == scenario.to_toml()


@st.composite
def requests(draw):
    name = draw(st.sampled_from(sorted(VERBS)))
    fitting = {"name": "tick", "key": "key", "text": "text"}
    words = st.sampled_from([*(edge for edge in EDGES if isinstance(edge, str)), "\ud800", "tick", "1m", "desk"])
    arguments = {
        argument: draw(st.just(fitting.get(argument)) | words | json_values)
        for argument in hints(VERBS[name])
        if argument != "bot" and (argument in fitting or draw(st.booleans()))
    }
    return json.dumps({"verb": name, **arguments}).encode()


@quickly
@given(requests() | st.binary())
@example(b"[" * 100_000)
def test_a_control_request_is_refused_or_served_and_no_actor_fails(line):
    """The actors are simulated ones, whose every failure is raised."""
    try:
        request = control._parse(line)
    except BadInput:
        return
    if hasattr(request, "apply"):
        world = World(Scenario(machines=["desk"], routines=[{"name": "tick", "every": "1h"}]))
        process, answers = world.cluster.nodes["desk"].process, []
        process.answer = lambda _, result: answers.append(control._encode(result))
        process.call(request, None)
        world.advance(0)
        assert [len(json.loads(answer)) for answer in answers] == [1]


BACKUP = Path(__file__).with_name("formats") / "1.backup"


@quickly
@given(data=spliced(BACKUP.read_bytes(), st.binary(max_size=4)))
def test_a_backup_is_refused_or_restores_the_same_keys(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    shutil.rmtree(tmp_path / "home", ignore_errors=True)
    folder = Folder(tmp_path / "home")
    try:
        archive.restore(folder, tmp_path / "file")
    except Refused:
        assert {path.name for path in folder.path.rglob("*")} <= {"lock"}
        return
    with closing(Snapshot(folder.store)) as ours, closing(Snapshot(BACKUP.with_suffix(".db"), traceless=True)) as kept:
        assert list(ours.scan("")) == list(kept.scan(""))
