def events(world, kind):
    return [event for event in world.history if event["event"] == kind]


def test_a_full_disk_refuses_writes_gives_up_the_lease_and_heals_when_there_is_room(make):
    world = make()
    world.remember("desk", "before", "kept")
    world.advance("1m")
    world.fill("desk")
    world.remember("desk", "first", "refused")
    world.remember("desk", "second", "refused")
    assert ["disk is full" in refusal["why"] for refusal in events(world, "refused")] == [True, True]
    assert (world.holders(), world.shown("desk")["memory"]) == ({}, {"before": "kept"})
    world.advance("11m")
    assert world.holders() == {"laptop": 2}
    world.remember("server", "meanwhile", "merged")
    world.free("desk")
    world.advance("3m")
    assert (world.holders(), world.shown("desk")["memory"]) == (
        {"laptop": 2},
        {"before": "kept", "meanwhile": "merged"},
    )


def test_a_slot_that_cannot_be_claimed_is_run_by_the_next_holder(make):
    world = make(routines=[{"name": "r", "cron": "@hourly"}])
    world.fill("desk")
    world.advance("90m")
    assert [(run["machine"], run["late"]) for run in events(world, "run")] == [("laptop", True)]


def test_a_run_whose_outcome_cannot_be_stored_is_not_run_again(make):
    world = make(["desk"], routines=[{"name": "r", "cron": "@hourly", "takes": "5m"}])
    world.advance("61m")
    world.fill("desk")
    world.advance("10m")
    world.free("desk")
    world.advance("10m")
    assert (len(events(world, "run")), [run["state"] for run in world.shown("desk")["runs"]["r"]]) == (
        1,
        ["interrupted"],
    )


def test_a_machine_with_a_full_disk_still_stops_when_asked(make):
    world = make()
    world.fill("desk")
    world.remember("desk", "key", "refused")
    world.stop("desk")
    assert [event["how"] for event in events(world, "down")] == ["disk", "stop"]


def test_a_holder_whose_hand_over_finds_the_disk_full_still_stops(make):
    world = make()
    world.advance("1m")
    world.fill("desk")
    world.stop("desk")
    world.advance("1m")
    assert [event["how"] for event in events(world, "down")] == ["disk", "stop"]


def test_a_request_does_not_bring_back_the_links_of_a_machine_whose_disk_has_failed(make):
    world = make()
    world.fill("desk")
    world.remember("desk", "key", "refused")
    world.report("desk", "job", "working")
    world.advance("5m")
    assert [event for event in events(world, "link") if event["up"]] == []
