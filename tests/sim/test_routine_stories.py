from uberbot.actors.verbs.planning import row_of
from uberbot.sim import Scenario, World, run
from uberbot.sim.view import replica_of

THREE = ["desk", "laptop", "server"]
APART = [["desk"], ["laptop", "server"]]


def hourly(duration, machines=THREE, **fields):
    return Scenario(machines, duration, routines=[{"name": "r", "cron": "@hourly", **fields}])


def played(scenario):
    result = run(scenario)
    assert [check.detail for check in result.checks if not check.ok] == []
    return result


def runs(result):
    """Each as `machine hour`, with a mark if it was late."""
    return [f"{e['machine']} {e['slot'][11:13]}{' late' * e['late']}" for e in result.history if e["event"] == "run"]


def finals(result):
    return [event for event in result.history if event["event"] == "final"]


def states(result):
    return [entry["state"] for entry in finals(result)[0]["runs"]["r"]]


def test_only_the_holder_runs_an_unpinned_routine_and_slots_include_the_end_but_not_the_start():
    assert runs(played(hourly("2h"))) == ["desk 01", "desk 02"]


def test_a_pinned_routine_runs_on_its_machine_alone():
    assert runs(played(hourly("3h", pin="server").at("90m").crash("server"))) == ["server 01"]


def test_both_sides_of_a_partition_run_and_every_machine_reports_it():
    result = played(hourly("100m").at("10m").partition(APART).at("70m").heal())
    reported = [[(d["routine"], d["slot"], d["machines"]) for d in final["duplicates"]] for final in finals(result)]
    assert reported == [[("r", "2027-01-01T01:00:00Z", ["desk", "laptop"])]] * 3


def test_after_downtime_the_latest_slot_runs_late_and_the_earlier_are_missed():
    result = played(hourly("3h40m", ["desk"]).at("30m").stop("desk").at("3h30m").restart("desk"))
    assert (runs(result), states(result)) == (["desk 03 late"], ["missed", "missed", "ran"])


def test_a_run_cut_off_is_interrupted_and_not_run_again():
    scenario = hourly("90m", takes="10m").at("65m").crash("desk")
    assert states(played(scenario)) == ["away"]
    result = played(scenario.at("80m").restart("desk"))
    assert (runs(result), states(result)) == (["desk 01"], ["interrupted"])


def test_a_failed_run_is_shown_as_failed():
    assert states(played(hourly("150m", fails=True))) == ["failed", "failed"]


def test_a_clock_that_jumps_back_reruns_nothing():
    assert runs(played(hourly("5h10m").at("3h10m").skew("desk", "-2h"))) == ["desk 01", "desk 02", "desk 03"]


def test_a_clock_that_visits_2099_silences_nothing():
    result = played(hourly("150m").at("10m").skew("desk", "72y").at("20m").skew("desk", "-72y"))
    assert runs(result)[1:] == ["desk 01", "desk 02"]


def test_a_routine_made_on_a_fast_clock_starts_now():
    scenario = (
        Scenario(THREE, "90m").at(0).skew("laptop", "72y").at("1m").add("laptop", {"name": "r", "cron": "@hourly"})
    )
    assert runs(played(scenario)) == ["desk 01"]


def test_travel_does_not_repeat_the_day():
    scenario = Scenario(THREE, "2d", zone="Europe/Berlin", routines=[{"name": "r", "cron": "0 9 * * *"}])
    assert runs(played(scenario.at("10h").zone("laptop", "America/New_York"))) == ["desk 08", "desk 14"]


def test_a_routine_may_keep_a_zone_of_its_own():
    assert runs(
        played(Scenario(["desk"], "23h", routines=[{"name": "r", "cron": "0 12 * * *", "zone": "Asia/Tokyo"}]))
    ) == ["desk 03"]


def test_a_reminder_never_expires():
    scenario = Scenario(["desk"], "41d", routines=[{"name": "r", "at": "2027-01-01T05:00Z", "remind": "stretch"}])
    assert runs(played(scenario.at("1h").crash("desk").at("40d23h").restart("desk"))) == ["desk 05 late"]


def test_a_pin_is_pending_while_a_replica_is_away_and_the_routine_runs_on():
    scenario = hourly("150m").at("1m").sleep("laptop").at("10m").pin("server", "r", "server")
    assert finals(played(scenario))[0]["routines"]["r"]["pending"]
    assert runs(played(scenario.at("90m").wake("laptop"))) == ["desk 01", "server 02"]


def test_a_moved_pin_waits_for_the_old_machine_and_inherits_its_claims():
    scenario = hourly("150m", pin="desk").at("10m").partition(APART).at("20m").pin("laptop", "r", "laptop")
    assert runs(played(scenario.at("70m").heal())) == ["desk 01", "laptop 02"]


def test_force_moves_a_pin_without_waiting():
    scenario = hourly("90m", pin="desk").at("10m").crash("desk").at("20m").pin("laptop", "r", "laptop", force=True)
    assert runs(played(scenario)) == ["laptop 01"]


def test_unpinning_gives_a_routine_back_to_the_holder():
    assert runs(played(hourly("150m", pin="server").at("70m").pin("laptop", "r", ""))) == ["server 01", "desk 02"]


def test_never_twice_runs_only_where_there_is_a_majority():
    assert runs(played(hourly("90m", never_twice=True).at("10m").partition(APART))) == ["laptop 01"]


def test_never_twice_on_two_machines_waits_out_a_partition_and_then_runs():
    scenario = hourly("110m", ["desk", "laptop"], never_twice=True).at("10m").partition([["desk"], ["laptop"]])
    assert runs(played(scenario.at("90m").heal())) == ["laptop 01 late"]


def test_nothing_is_due_from_a_pause():
    assert runs(played(hourly("190m").at("70m").pause("laptop", "r").at("130m").resume("server", "r"))) == [
        "desk 01",
        "desk 03",
    ]


def test_a_removal_is_final_against_a_concurrent_edit_and_run():
    scenario = (
        hourly("150m").at("10m").partition(APART).at("20m").remove("desk", "r").at("30m").reword("laptop", "r", "new")
    )
    result = played(scenario.at("70m").heal())
    assert (runs(result), [final["routines"] for final in finals(result)]) == (["laptop 01"], [{}] * 3)


def test_concurrent_edits_of_a_routine_or_the_persona_stay_in_conflict():
    scenario = (
        hourly("30m")
        .at("1m")
        .partition(APART)
        .at("2m")
        .reword("desk", "r", "a")
        .at("2m")
        .edit("desk", "persona", "dry")
    )
    scenario = scenario.at("3m").reword("laptop", "r", "b").at("3m").edit("laptop", "persona", "warm").at("4m").heal()
    for final in finals(played(scenario)):
        assert (final["routines"]["r"]["text"], final["routines"]["r"]["conflicts"]) == ("b", ["a"])
        assert (final["profile"]["persona"], final["profile_conflicts"]) == ("warm", {"persona": ["dry"]})


def test_the_store_grows_with_the_runs_only_by_their_entries():
    def keys(duration):
        routines = [{"name": "r", "every": "1m", "never_twice": True}]
        final = finals(played(Scenario(THREE, duration, routines=routines)))[0]
        assert final["entries"] == 2 * len(final["runs"]["r"])
        return final["keys"] - final["entries"]

    assert keys("5m30s") == keys("2h30s")


def test_runs_too_old_to_be_listed_become_counts(monkeypatch):
    monkeypatch.setattr("uberbot.actors.runner.RUNS_LISTED_MAX", 5)
    # Each run overlaps the next, so each begins a claim of its own.
    world = World(Scenario(THREE, routines=[{"name": "r", "every": "1m", "takes": "90s", "fails": True}]))
    world.advance("1h10s")
    replica = replica_of(world.cluster.nodes["laptop"])
    entry = replica.timetable.find("r")
    row = row_of(replica.ledger, replica.roster, replica.bot, entry, 0)
    assert (len(entry.records.claims), row.ran, row.failed) == (7, 0, 58)
    world.skew("desk", "-50m")
    world.advance("10m")
    assert sum(event["event"] == "run" for event in world.history) == 60
    assert world.shown("server")["duplicates"] == []
