"""What a provider's JSON keeps on its way through, and what is refused."""

import json
from typing import Any

import pytest

import sdk_types
from conversation import Conversation
from dialects import ANTHROPIC, CHAT, DIALECTS, GEMINI, PNG, RESPONSES, SYSTEM, Call, Dialect
from random_user import run_command
from rules import Json, blocks, signature
from sidecar import RpcError, Sidecar

NUMBERS = '{"z": 123456789012345678901234567890, "a": 1.10, "m": 1E400}'
CALLS = [Call("call_1", {"z": "NUMBERS", "a": "仓库"}, "Twelve crates."), Call("call_2", {}, "Four crates.")]


def spelled(text: str) -> Any:
    """Parses JSON so that key order and the spelling of numbers count, and cache marks do not."""

    def fields(pairs: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
        return [(key, value) for key, value in pairs if key != "cache_control"]

    return json.loads(text, object_pairs_hook=fields, parse_int=lambda it: (it,), parse_float=lambda it: (it,))


def with_unknown_fields(value: Any) -> Any:
    if isinstance(value, list):
        return [with_unknown_fields(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {"x_vendor": "NUMBERS", **{key: with_unknown_fields(value[key]) for key in reversed(value)}}


def test_the_same_format_in_and_out_loses_nothing(chat: Conversation, dialect: Dialect) -> None:
    request = with_unknown_fields(dialect.request(dialect.user("What is on this shelf?", has_image=True)))
    signed = "c2lnbmVk"
    if dialect is ANTHROPIC:
        # A string has no place for a cache mark, so it would come back as a block.
        request["system"] = blocks(SYSTEM)
        as_read = json.loads(json.dumps(request).replace('"NUMBERS"', NUMBERS))
        signed = signature(as_read, as_read["messages"])
    request[dialect.key] += with_unknown_fields(dialect.reply("Looking.", CALLS, signed) + dialect.results(CALLS))
    sent = json.dumps(request).replace('"NUMBERS"', NUMBERS)
    chat.prompt(sent)
    assert spelled(chat.response["provider_json"]) == spelled(sent)


@pytest.mark.parametrize("out", DIALECTS)
def test_another_format_keeps_the_text_the_images_and_the_calls(chat: Conversation, out: Dialect) -> None:
    own = chat.dialect
    items = own.user("What is on this shelf?", has_image=True) + own.reply("Looking.", CALLS) + own.results(CALLS)
    sdk_types.check(out.name, chat.prompt(own.request(items), out))
    shown = chat.response["provider_json"]
    for kept in [SYSTEM, "What is on this shelf?", PNG, "Looking.", "look_up", "Twelve crates.", "Four crates."]:
        assert kept in shown


def test_the_body_of_a_response_is_stored_as_its_reply(chat: Conversation, dialect: Dialect) -> None:
    reply = dialect.reply("Twelve crates.")
    responses = {
        CHAT: {"id": "r", "choices": [{"index": 0, "message": reply[0]}]},
        RESPONSES: {"id": "r", "object": "response", "output": reply},
        ANTHROPIC: {"id": "r", "type": "message", **reply[0], "stop_reason": "end_turn", "usage": {}},
        GEMINI: {"candidates": [{"content": reply[0], "finishReason": "STOP"}]},
    }
    chat.append(dialect.user("How many?")[0])
    chat.append(responses[dialect])
    assert chat.prompt(dialect.user("Thanks."))[dialect.key][1].keys() == reply[0].keys()
    assert chat.texts() == ["How many?", "Twelve crates.", "Thanks."]


def test_anthropic_prompts_are_marked_for_the_cache_four_times_at_most(memcar: Sidecar) -> None:
    chat = Conversation(memcar, ANTHROPIC)
    body = chat.prompt(ANTHROPIC.request(ANTHROPIC.user("Hello.")))
    assert "cache_control" in body["system"][-1] and "cache_control" in body["messages"][-1]["content"][-1]
    for turn in range(6):
        block = {"type": "text", "text": f"Question {turn}.", "cache_control": {"type": "ephemeral"}}
        body = chat.prompt(ANTHROPIC.request([*ANTHROPIC.reply("Yes."), {"role": "user", "content": [block]}]))
        assert body["messages"][-1]["content"][-1] == block


@pytest.mark.parametrize("out", DIALECTS)
@pytest.mark.parametrize("fields", [{}, {"reasoning_content": "Hm."}, {"content": "", "tool_calls": []}])
def test_an_empty_reply_does_not_spoil_later_prompts(memcar: Sidecar, fields: Json, out: Dialect) -> None:
    items = [*CHAT.user("Hello."), {"role": "assistant", "content": None, **fields}, *CHAT.user("Well?")]
    sdk_types.check(out.name, Conversation(memcar, CHAT).prompt(items, out))


def test_a_text_that_was_cut_inside_an_emoji_is_taken(chat: Conversation, dialect: Dialect) -> None:
    chat.prompt(json.dumps(dialect.user("😀 \ud83d")))
    assert chat.texts() == ["😀 \ufffd"]


def test_an_image_that_gemini_cannot_be_sent_leaves_a_mark(memcar: Sidecar) -> None:
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PNG}"}}
    result = {"role": "tool", "tool_call_id": "call_1", "content": [image]}
    body = Conversation(memcar, CHAT).prompt([*CHAT.user("Look."), *CHAT.reply("", CALLS[:1]), result], GEMINI)
    assert "image omitted" in json.dumps(body["contents"][-1])


def refusal(chat: Conversation, sent: Any, **request: Any) -> str:
    with pytest.raises(RpcError) as raised:
        chat.prompt(sent, **request)
    error = json.loads(raised.value.body)["error"]
    assert (raised.value.status, error["reason"]) == (400, "INVALID_FIELD")
    assert chat.stored() == []
    return error["message"]


@pytest.mark.parametrize("sent", ["", "[", '[{"role": "user"', "7", "[7]", "null", "{}", "[" * 10_000])
def test_what_is_no_message_is_refused(chat: Conversation, sent: str) -> None:
    assert "provider_messages.json" in refusal(chat, sent)


@pytest.mark.parametrize(
    ("own", "bad", "path"),
    [
        (CHAT, {"role": "robot", "content": "Hi."}, "[1].role"),
        (CHAT, {"role": "tool", "content": "Hi."}, "[1].tool_call_id"),
        (CHAT, {"role": "assistant", "tool_calls": [{"id": "a", "function": {}}]}, "[1].tool_calls[0].function.name"),
        (RESPONSES, {"type": "function_call", "name": "f", "arguments": "{}"}, "[1].call_id"),
        (RESPONSES, {"role": "user", "content": 7}, "[1].content"),
        (ANTHROPIC, {"role": "system", "content": "Hi."}, "[1].role"),
        (ANTHROPIC, {"role": "user", "content": [{"type": "text", "text": 7}]}, "[1].content[0].text"),
        (GEMINI, {"role": "model", "parts": [{"functionCall": {}}]}, "[1].parts[0].functionCall.name"),
    ],
)
@pytest.mark.parametrize("is_whole", [False, True])
def test_a_bad_field_is_named_by_its_path(memcar: Sidecar, own: Dialect, bad: Json, path: str, is_whole: bool) -> None:
    message = refusal(Conversation(memcar, own), [*own.user("Hello."), bad], whole_history=is_whole)
    assert f"provider_messages.json{path}" in message


def test_a_turns_other_fields_are_stored_once_however_many_results_it_has(memcar: Sidecar) -> None:
    results = [{"type": "tool_result", "tool_use_id": f"call_{number}"} for number in range(1000)]
    turn = {"role": "user", "x_vendor": "kept once " * 10_000, "content": results}
    scope = {"user_id": "many results", "session_id": "monday"}
    messages = {"format": "FORMAT_ANTHROPIC", "json": json.dumps([turn])}
    assert memcar.call("AppendMessages", scope=scope, provider_messages=messages)["stored_count"] == 1000
    assert run_command("export", "--address", memcar.address).count(b"kept once " * 10_000) == 1


@pytest.mark.parametrize(("named", "real"), [(a, b) for a in DIALECTS for b in DIALECTS if a is not b])
def test_another_format_than_the_one_named_is_refused(memcar: Sidecar, named: Dialect, real: Dialect) -> None:
    chat = Conversation(memcar, named)
    loop = real.user("How many?") + real.reply("", CALLS) + real.results(CALLS)
    for sent in [loop, real.request(loop), real.user("Look.", has_image=True)]:
        assert "provider_messages.json" in refusal(chat, sent)
