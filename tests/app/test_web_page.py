"""The page, in a real browser, against real machines."""

import re
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.machines import until
from uberbot import connect

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
MODEL = """
import pathlib, sys, time
sys.stdin.read()
print("Hello from", end=" ", flush=True)
while not pathlib.Path(sys.argv[2]).exists():
    time.sleep(0.05)
print(sys.argv[1], "<i>there</i>")
"""


@pytest.fixture
def visit(browser):
    """Signs in to a machine's page. The test fails if a page raises, alerts, or asks any other address for anything."""
    trouble, contexts = [], []

    def open_page(machine, **options):
        contexts.append(browser.new_context(**options))
        page, url = contexts[-1].new_page(), machine.web().url
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (dialog.type == "confirm" or trouble.append(dialog.message), dialog.accept()))
        page.on("response", lambda got: got.url.startswith(url.partition("sign-in")[0]) or trouble.append(got.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []


def serving(fleet, name, grace="10m"):
    machine = fleet.add(name, grace)
    machine.options = ("--web", fleet.port().address)
    return machine.launch(*machine.options)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def say(page, text):
    page.locator("#composer").fill(text)
    page.keyboard.press("Enter")


def test_promoting_joining_chatting_a_takeover_and_moving_the_home(fleet, visit, tmp_path):
    desk, laptop = (machine.ready() for machine in [serving(fleet, name, "4s") for name in ("desk", "laptop")])
    laptop.link(desk.invite().invite)
    for machine in desk, laptop:
        machine.set_command(sys.executable, "-Sc", MODEL, machine.name, str(tmp_path / "go on"))
    wide, phone = visit(desk), visit(laptop, viewport={"width": 375, "height": 700})

    expect(wide.locator("#no-uberbot")).to_contain_text("New bot")
    wide.get_by_text("New bot", exact=True).click()
    wide.get_by_label("The new bot's name").fill("Ada")
    wide.keyboard.press("Enter")
    wide.get_by_label("Menu of Ada").press("Enter")
    wide.keyboard.press("Tab")
    wide.keyboard.press("Enter")
    expect(wide.locator(".tabs a")).to_have_text(["Status", "Chat", "Memory", "Routines", "Space", "Page"])
    expect(wide.locator("#lists .entry")).to_have_count(0)

    press(phone, "Join")
    expect(phone.locator("#home")).to_contain_text("Home: desk")
    phone.click("#tab-chat")
    say(phone, "Who is there?")
    expect(phone.locator(".pending p")).to_have_text("Hello from")
    expect(wide.locator("#run")).to_contain_text("Conversation")
    expect(phone.locator("#counts")).to_have_text("1 running")
    phone.locator("#composer").fill("half a thought")
    (tmp_path / "go on").touch()
    expect(phone.locator(".assistant:not(.pending) p")).to_have_text("Hello from desk <i>there</i>")
    expect(phone.locator("#composer")).to_have_value("half a thought")
    expect(phone.locator("#composer")).to_be_focused()
    assert phone.evaluate("document.documentElement.scrollWidth") == 375

    desk.end(signal.SIGKILL)
    expect(wide.locator("#offline")).to_be_visible()
    say(phone, "And now?")
    expect(phone.locator("#home")).to_contain_text("Home: laptop")
    expect(phone.locator("#talk")).to_contain_text("Hello from laptop")

    desk.start(*desk.options)
    expect(wide.locator("#home")).to_contain_text("Home: laptop")
    expect(wide.locator("#offline")).to_be_hidden()
    press(wide, "Make this the home")
    expect(phone.locator("#home")).to_contain_text("Home: desk")

    phone.get_by_label("Menu of Ada").click()
    press(phone, "Not uberbot")
    expect(wide.locator("#bots")).to_contain_text("on laptop")


def test_the_tabs_act_and_all_text_stays_text(fleet, visit):
    desk, laptop = serving(fleet, "desk").ready(), fleet.up("laptop")[0]
    laptop.link(desk.invite().invite)
    desk.new_bot("Ada")
    desk.promote("Ada")
    until(laptop.join)
    until(lambda: desk.sees(laptop).replica)
    desk.end()
    laptop.remember("wifi", "on the fridge")
    laptop.end()
    desk.start(*desk.options).remember("wifi", MARKUP)
    laptop.start().report_thread("job", "failed", MARKUP, MARKUP, detail=MARKUP)
    desk.add_routine("stretch", every="1h", remind=MARKUP)
    desk.post("news", MARKUP, bot="Ada")
    page = visit(desk, color_scheme="dark")

    expect(page.locator("#need b")).to_have_text(MARKUP)
    press(page, "Dismiss")
    expect(page.locator("#counts")).to_have_text("Nothing needs you")

    page.locator("#rooms").get_by_text("# news").click()
    expect(page.locator(".said p")).to_have_text(MARKUP)
    until(lambda: laptop.rooms() and not laptop.status().rooms)

    page.click("#uber-row a")
    page.get_by_role("link", name="stretch").click()
    page.get_by_label("Where stretch runs").select_option("laptop")
    press(page, "Pin")
    expect(page.locator(".routine")).to_contain_text("pinned to laptop")

    page.click("#tab-memory")
    page.locator("#conflicts li", has_text="on the fridge").get_by_role("button").click()
    expect(page.locator("#conflicts")).to_have_count(0)
    desk.remember("car", "level two")
    page.get_by_label("Search the memory").fill("fridge")
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("q=fridge"))
    expect(page.locator("#memories b")).to_have_text(["wifi"])
    page.get_by_text("Edit", exact=True).click()
    page.get_by_label("Text of wifi").fill("behind the\nfridge")
    press(page, "Save")
    until(lambda: laptop.get("wifi") == "behind the\nfridge")
    press(page, "Forget")
    until(lambda: laptop.get("wifi") is None)

    page.click("#tab-space")
    page.get_by_label("Space", exact=True).fill("\nPlans")
    press(page, "Save space")
    expect(page.locator("#edit-space .done")).to_be_visible()
    until(lambda: laptop.profile().space == "\nPlans")
    laptop.edit_bot(space="\nNew plans")
    expect(page.get_by_label("Space", exact=True)).to_have_value("\nNew plans")


def test_an_approval_is_allowed_from_the_page_and_a_bots_page_reaches_nothing(fleet, visit):
    desk = serving(fleet, "desk").ready()
    desk.new_bot("Ada")
    page = visit(desk)
    with ThreadPoolExecutor() as pool, connect(desk.folder.path) as agent:
        verdict = pool.submit(agent.call, "await_approval", id="job", detail="Bash: ls \u202e", wait_s=50)
        expect(page.locator("#need .code")).to_have_text("Bash: ls \\u202e")
        press(page, "Allow")
        assert verdict.result() == "allow"

    with socket.create_server(("127.0.0.1", 0)) as outside:
        there = f"http://127.0.0.1:{outside.getsockname()[1]}"
        desk.edit_bot(
            page=f"""<meta http-equiv=refresh content="0;{there}"><link rel=preconnect href={there}>
            <style>@import "{there}/css"; h1 {{ color: rgb(1, 2, 3) }}</style><h1>Mine</h1><img src={there}/img>
            <form method=post action=/do/remember><button>Go</button></form><iframe src={there}></iframe>
            <script>document.body.textContent = "ran"; fetch("{there}")</script>"""
        )
        asked = []
        page.on("response", lambda response: asked.append(response.url))
        page.goto(page.url + "?bot=Ada&tab=page")
        frame = page.frame_locator("iframe")
        expect(frame.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
        frame.get_by_text("Go").click()
        expect(frame.locator("h1")).to_have_text("Mine")
        assert not [url for url in asked if "/do/remember" in url]
        outside.setblocking(False)
        with pytest.raises(BlockingIOError):
            outside.accept()
    assert desk.end() == 0  # With the page still open.
