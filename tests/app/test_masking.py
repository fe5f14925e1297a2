import pytest

from uberbot.app.hooks_entry import standing
from uberbot.app.masking import masked


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("DB_PASSWORD=hunter2 ./migrate", "DB_PASSWORD=••• ./migrate"),
        ('{"api_key": "abc123"}', '{"api_key": "•••"}'),
        ("login --token abc123 --verbose", "login --token ••• --verbose"),
        ("curl -H 'Authorization: Bearer abcdef0123456789xyz' host", "curl -H 'Authorization: Bearer •••' host"),
        ("psql postgres://ada:hunter2@db/shop", "psql postgres://ada:•••@db/shop"),
        ("use sk-abcdef0123456789xyz please", "use ••• please"),
        ("echo from-the-environment", "echo •••"),
        ("token=x;rm -rf ~", "token=•••;rm -rf ~"),
        ("TOKEN=$(cat ~/key) make", "TOKEN=$(cat ~/key) make"),
        ("fix the basic token parser in /usr/src", "fix the basic token parser in /usr/src"),
    ],
)
def test_a_secret_is_hidden_and_nothing_that_acts_is(typed, shown):
    assert masked(typed, {"DEPLOY_TOKEN": "from-the-environment", "SOURCES": "/usr/src"}) == shown


def test_a_hook_reports_no_secret_in_a_prompt_or_a_tool_call():
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "x" * 108 + " sk-abcdef0123456789xyz"}
    call = {
        "hook_event_name": "PermissionRequest",
        "tool_name": "Bash",
        "tool_input": {"command": "PASSWORD=abcdef run"},
    }
    assert "abcdef" not in repr([standing(prompt), standing(call)])
