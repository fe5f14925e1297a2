"""`sim run --html`, in a real browser."""

from dataclasses import replace

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from uberbot.app.cli import main
from uberbot.sim import Scenario, run

HOSTILE = "</script><img src=x onerror=alert(1)><!--$script"


def write_report(path, *arguments, status=0):
    done = CliRunner().invoke(main, ["sim", "run", *map(str, arguments), "--html", str(path)], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return path.as_uri()


@pytest.fixture
def page(browser):
    """Fails the test if the page raises, complains, opens a dialog or asks for anything but itself."""
    trouble = []
    with browser.new_page(offline=True) as page:
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
        yield page
    assert trouble == []


def window(page):
    return [float(page.get_attribute("#timeline", name)) for name in ("data-from-s", "data-until-s")]


def column(page, number):
    return page.locator(f"#events td:nth-child({number})")


def test_the_timeline_zooms_and_the_events_filter(page, tmp_path):
    page.goto(write_report(tmp_path / "split.html"))
    expect(page.locator("h1")).to_have_text("Every check passes")
    expect(page.locator("#checks td:nth-child(2)")).to_have_text([check.name for check in run("split").checks])
    assert window(page) == [0, 12600]
    term = page.locator("#timeline rect", has_text="laptop holds term 2")
    left = term.bounding_box()["x"]

    page.get_by_role("button", name="Zoom in").click()
    assert window(page) == [3150, 9450]
    assert term.bounding_box()["x"] < left
    expect(page.locator("#events")).not_to_contain_text("the network heals")
    box = page.locator("#timeline").bounding_box()
    page.mouse.move(box["x"] + 600, box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + 400, box["y"] + 50)
    page.mouse.up()
    expect(page.locator("#events")).to_contain_text("the network heals")
    shown = page.locator("#window").inner_text()
    page.mouse.wheel(0, -250)
    expect(page.locator("#window")).not_to_have_text(shown)
    assert window(page)[1] - window(page)[0] == pytest.approx(3150)
    page.keyboard.press("0")
    assert window(page) == [0, 12600]

    page.get_by_label("Filter by text").fill("DIGEST")
    page.get_by_label("Machine").select_option("laptop")
    expect(column(page, 3)).to_have_text(["run", "run", "final"])
    page.locator("#kinds [value=run]").uncheck()
    page.locator("#kinds [value=claim]").check()
    expect(column(page, 3)).to_have_text(["claim", "claim", "final"])


def test_a_failure_opens_at_its_moment_and_text_stays_text(page, tmp_path):
    chain = Scenario([HOSTILE, "relay", "b"], "3h", HOSTILE, links=[(HOSTILE, "relay"), ("relay", "b")], engine="step")
    chain = replace(chain, routines=[{"name": HOSTILE, "every": "20s"}]).at(1).remember("b", HOSTILE, HOSTILE)
    chain.save(tmp_path / "chain.toml")
    first = min(check.t for check in run(chain, rules="original").checks if not check.ok)
    page.goto(write_report(tmp_path / "chain.html", tmp_path / "chain.toml", "--rules", "original", status=1))

    start_s, end_s = window(page)
    assert start_s < first < end_s < chain.end_s / 2
    expect(page.locator("#timeline line.failure").first).to_be_attached()
    page.locator("#scroller").scroll_into_view_if_needed()
    expect(page.locator("#events tr.failure").first).to_be_in_viewport()

    for part in ("header", "#timeline", "#events", "#story", "#scenario", "#machine"):
        expect(page.locator(part)).to_contain_text(HOSTILE)
    expect(page.locator("img")).to_have_count(0)

    page.get_by_role("button", name="Whole run").click()
    rows = column(page, 1).count()
    page.get_by_role("button", name="Show later events").click()
    assert column(page, 1).count() > rows


def test_a_report_overwrites_neither_the_scenario_nor_the_history(tmp_path):
    Scenario(["a"], "1m").save(source := tmp_path / "s.toml")
    write_report(source, source, status=2)
    write_report(tmp_path / "both", source, "--history", tmp_path / "both", status=2)
    assert [path.name for path in tmp_path.iterdir()] == ["s.toml"]
    assert Scenario.load(source).machines == ("a",)
