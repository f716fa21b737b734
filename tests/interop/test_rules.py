"""The validators can fail, and the mock model speaks as the official SDKs expect."""

import json
import subprocess
import sys
import urllib.request
from collections.abc import Iterator

import anthropic
import openai
import pytest
from pydantic import ValidationError

import mock_model
import rules
import sdk_types
from dialects import ANTHROPIC, CHAT, GEMINI, RESPONSES, Call, Dialect
from rules import Json

CALLS = [Call("a", {}), Call("b", {})]
MARKED = {"type": "text", "text": "Hi.", "cache_control": {"type": "ephemeral"}}


def test_calls_and_results_must_pair(dialect: Dialect) -> None:
    def problems(items: list[Json]) -> list[str]:
        return rules.problems(dialect.name, dialect.request(dialect.user("Hi.") + items))

    assert not problems(dialect.reply("", CALLS) + dialect.results(CALLS))
    assert problems(dialect.reply("", CALLS) + dialect.results(CALLS[:1]))
    assert problems(dialect.reply("", CALLS) + dialect.user("Well?"))
    assert problems(dialect.reply("Hello.") + dialect.results(CALLS))


@pytest.mark.parametrize(
    ("own", "items", "problem"),
    [
        (CHAT, ANTHROPIC.user("Hi.", has_image=True), "cannot have"),
        (RESPONSES, RESPONSES.reply("Hi.", signature="s")[:1] + RESPONSES.user("Hi."), "reasoning without"),
        (ANTHROPIC, ANTHROPIC.talk("Hi.", "Hello."), "last turns"),
        (ANTHROPIC, ANTHROPIC.user(" "), "empty text"),
        (ANTHROPIC, ANTHROPIC.reply("", [Call("a.b", {})]), "malformed tool id"),
        (ANTHROPIC, [{"role": "user", "content": [MARKED] * 5}], "more than 4"),
        (GEMINI, GEMINI.talk("Hi.", "Hello."), "last turn"),
        (GEMINI, GEMINI.reply("", CALLS) + GEMINI.results(CALLS), "follows a user"),
    ],
)
def test_a_bad_body_is_rejected(own: Dialect, items: list[Json], problem: str) -> None:
    assert problem in str(rules.problems(own.name, own.request(items)))


def test_thinking_is_bound_to_what_came_before() -> None:
    opening = ANTHROPIC.request(ANTHROPIC.user("Hi.")) | {"thinking": {"type": "enabled"}}
    loop = ANTHROPIC.reply("", CALLS, rules.signature(opening, opening["messages"])) + ANTHROPIC.results(CALLS)

    def problems(messages: list[Json], **fields: str) -> str:
        return "".join(rules.problems("anthropic", {**opening, "messages": messages, **fields}))

    assert not problems([{"role": "user", "content": [MARKED]}, *loop])
    assert "signature" in problems(ANTHROPIC.user("Hello.") + loop)
    assert "signature" in problems(ANTHROPIC.user("Hi.") + loop, system="Be brief.")
    assert "running tool loop" in problems(ANTHROPIC.user("Hi.") + ANTHROPIC.reply("", CALLS) + loop[1:])


def test_the_sdk_types_reject_another_providers_image(dialect: Dialect) -> None:
    items = (ANTHROPIC if dialect is CHAT else CHAT).user("Hi.", has_image=True)
    with pytest.raises(ValidationError):
        sdk_types.check(dialect.name, dialect.request(items))


@pytest.fixture
def model_url() -> Iterator[str]:
    with subprocess.Popen([sys.executable, mock_model.__file__], stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        url = process.stdout.readline().strip()
        step = {"text": "Looking.", "calls": [{"name": "look_up", "arguments": {"handle": "$HANDLE"}}]}
        urllib.request.urlopen(f"{url}/script", json.dumps([step] * 3).encode()).close()
        yield url
        process.kill()


def test_the_official_sdks_read_the_mock_models_streams(model_url: str) -> None:
    asked, expected = CHAT.user("Read\n0123456789abcdef."), {"handle": "0123456789abcdef"}
    client = openai.OpenAI(base_url=f"{model_url}/v1", api_key="none")
    with client.chat.completions.stream(model="any", messages=asked) as stream:
        assert json.loads(stream.get_final_completion().choices[0].message.tool_calls[0].function.arguments) == expected
    with client.responses.stream(model="any", input=asked) as stream:
        assert json.loads(stream.get_final_response().output[-1].arguments) == expected
    messages = anthropic.Anthropic(base_url=model_url, api_key="none").messages
    with messages.stream(model="any", max_tokens=9, messages=asked) as stream:
        assert stream.get_final_message().content[-1].input == expected
    with pytest.raises(openai.BadRequestError, match="unanswered"):
        client.chat.completions.create(model="any", messages=asked + CHAT.reply("", CALLS))
