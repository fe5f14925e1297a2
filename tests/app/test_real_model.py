"""A smoke test against a real server that speaks both APIs, such as llama.cpp's. It runs only when given one:

UBERBOT_SMOKE_URL=http://127.0.0.1:8080 UBERBOT_SMOKE_MODEL=NAME uv run pytest -n0 tests/app/test_real_model.py
"""

import json
import os

import pytest
import trio

from uberbot.app.models.calling import Caller
from uberbot.app.settings import Model
from uberbot.core.completions import Message, Prompt, ToolCall, ToolSpec

URL, NAME = os.environ.get("UBERBOT_SMOKE_URL"), os.environ.get("UBERBOT_SMOKE_MODEL", "model")
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = ToolSpec("get_weather", "Get the weather in a city.", json.dumps(SCHEMA))

pytestmark = pytest.mark.skipif(not URL, reason="UBERBOT_SMOKE_URL names no server")


@pytest.fixture(params=["openai", "anthropic"])
def model(request):
    return Model(request.param, 120, NAME, f"{URL}/v1" if request.param == "openai" else URL, max_tokens=60)


def call(model, *messages, tools=()):
    drafts = []
    return trio.run(Caller(model).call, Prompt("You are a helpful assistant.", messages, tools), drafts.append), drafts


def example(city, weather):
    """A small model makes a call only after it has seen a few."""
    yield Message("user", f"What is the weather in {city}?")
    yield Message("assistant", "", (ToolCall(city, WEATHER.name, json.dumps({"city": city})),))
    yield Message("tool", weather, call_id=city)
    yield Message("assistant", f"It is {weather} in {city}.")


def test_a_reply_streams(model):
    reply, drafts = call(model, Message("user", "What is the capital of France?"))
    assert "Paris" in reply.text
    assert len(drafts) > 1


def test_a_tool_is_called_and_its_result_is_used(model):
    talk = [*example("London", "rainy"), *example("Tokyo", "sunny"), *example("Cairo", "hot")]
    talk.append(Message("user", "What is the weather in Paris?"))
    (made,) = call(model, *talk, tools=(WEATHER,))[0].calls
    assert (made.name, json.loads(made.arguments)) == (WEATHER.name, {"city": "Paris"})
    talk += [Message("assistant", "", (made,)), Message("tool", "cloudy", call_id=made.id)]
    assert "cloudy" in call(model, *talk, tools=(WEATHER,))[0].text


def test_an_overflow_is_recognised(model):
    assert call(model, Message("user", "word " * 300_000))[0].failure.kind == "overflow"


def test_a_machine_holds_a_turn(model, fleet):
    (desk,) = fleet.up("desk")
    desk.new_bot("Ada")
    desk.set_model(model.backend, url=model.url, model=NAME, max_tokens=30)
    assert desk.say("What is the capital of France?").reply
