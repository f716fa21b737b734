"""A caller who sends the whole transcript each time, with no ids."""

import json
from pathlib import Path

import pytest

from conversation import Conversation
from dialects import DIALECTS, PNG, THOUGHT, Call, Dialect
from rules import Json
from sidecar import Sidecar

SAID = [f"{kind} {turn} about the stock." for turn in range(5) for kind in ("Question", "Answer")]


def test_only_what_is_new_is_stored(chat: Conversation, dialect: Dialect) -> None:
    counts = [chat.resend(dialect.request(dialect.talk(*SAID[:length]))) for length in (1, 3, 3, 4, 10)]
    assert counts == [1, 2, 0, 1, 6]
    assert chat.texts() == SAID


def test_the_same_words_said_again_are_new(chat: Conversation, dialect: Dialect) -> None:
    said = ["Go on.", "OK."] * 5
    for length in range(1, 11):
        assert chat.resend(dialect.talk(*said[:length])) == 1
    assert chat.texts() == said


@pytest.mark.parametrize("at", [2, 8])
def test_an_edited_turn_makes_a_branch(chat: Conversation, dialect: Dialect, at: int) -> None:
    chat.resend(dialect.talk(*SAID))
    body = chat.prompt(dialect.talk(*SAID[:at], "Another question."), whole_history=True)
    assert (chat.texts(), chat.abandoned()) == ([*SAID[:at], "Another question."], SAID[at:])
    assert SAID[at] not in json.dumps(body)


def test_another_image_of_the_same_size_is_an_edit(chat: Conversation, dialect: Dialect) -> None:
    history, other_image = dialect.talk(*SAID[:2]) + dialect.user("Look.", has_image=True), PNG.replace("AAAA", "BBBB")
    chat.resend(history + dialect.reply("A crate."))
    shown = json.dumps(chat.prompt(json.dumps(history).replace(PNG, other_image), whole_history=True))
    assert other_image in shown and PNG not in shown


@pytest.mark.parametrize("length", [2, 10])
def test_a_regenerated_reply_makes_a_branch(chat: Conversation, dialect: Dialect, length: int) -> None:
    *kept, dropped = SAID[:length]
    chat.resend(dialect.talk(*kept, dropped))
    assert dropped not in json.dumps(chat.prompt(dialect.talk(*kept), whole_history=True))
    assert chat.resend(dialect.talk(*kept, "A better answer.")) == 1
    assert (chat.texts(), chat.abandoned()) == ([*kept, "A better answer."], [dropped])


@pytest.mark.parametrize("kept", [SAID[6:], SAID[:2] + SAID[8:], []], ids=["front", "middle", "all"])
def test_a_trimmed_history_abandons_nothing(chat: Conversation, dialect: Dialect, kept: list[str]) -> None:
    chat.resend(dialect.talk(*SAID))
    assert SAID[4] in json.dumps(chat.prompt(dialect.talk(*kept, "One more."), whole_history=True))
    assert (chat.texts(), chat.abandoned()) == ([*SAID, "One more."], [])


def test_a_caller_who_keeps_no_history_abandons_nothing(chat: Conversation, dialect: Dialect) -> None:
    said = [*SAID, SAID[0], "The same answer.", "Go on.", "OK.", "Go on.", "Fine."]
    for question, answer in zip(said[::2], said[1::2], strict=True):
        chat.prompt(dialect.user(question), whole_history=True)
        chat.resend(dialect.talk(question, answer))
    assert (chat.texts(), chat.abandoned()) == (said, [])


def test_a_cleared_tool_result_is_still_the_same_one(chat: Conversation, dialect: Dialect) -> None:
    def history(result: str) -> list[Json]:
        calls = [Call("call_1", {"shelf": 1}, result)]
        return dialect.user("How many?") + dialect.reply("", calls) + dialect.results(calls) + dialect.reply("Some.")

    chat.resend(history("Twelve crates."))
    assert chat.resend(history("[cleared]") + dialect.user("Thanks.")) == 1
    assert "Twelve crates." in chat.texts() and chat.abandoned() == []


def test_memcars_own_prompt_fed_back_adds_nothing(chat: Conversation, dialect: Dialect) -> None:
    chat.call("PutFact", text="The user is allergic to peanuts.", pinned=True)
    calls = [Call("call.1", {}, json.dumps([{"shelf": at} for at in range(900)])), Call("call.2", {})]
    said = [f"Remark {at}: {'the forklift is slow. ' * 20}" for at in range(30)]
    history = dialect.talk(*said, "How many?") + dialect.reply("", calls) + dialect.results(calls[:1])
    options = {"whole_history": True, "max_prompt_tokens": 3000, "turn_context": "It is raining."}
    first = body = chat.prompt(dialect.request(history), **options)
    stored = chat.stored()
    assert "peanuts" in json.dumps(body) and chat.response["omitted_message_count"] > 0
    for _ in range(20):
        body = chat.prompt(body, **options)
    assert chat.stored(include_abandoned=True) == stored == chat.stored()
    assert len(body[dialect.key]) == len(first[dialect.key])


def test_a_caller_may_keep_memcars_prompt_as_its_history(chat: Conversation, dialect: Dialect) -> None:
    said = [f"Remark {at}: {'the forklift is slow. ' * 20}" for at in range(31)]
    body = dialect.request(dialect.user(said[0]))
    for at in range(1, 31, 2):
        body = chat.prompt(body, whole_history=True, max_prompt_tokens=1500, turn_context=f"It is minute {at}.")
        body[dialect.key] += dialect.reply(said[at]) + dialect.user(said[at + 1])
    chat.resend(body)
    assert chat.response["epoch"] > 1
    assert (chat.texts(), chat.abandoned()) == (said, [])


def test_an_interrupted_reply_shows_its_text_and_no_calls(chat: Conversation, dialect: Dialect) -> None:
    reply = dialect.reply("Let me lo", [Call("call_1", {})], "c2lnbmVk")
    chat.resend(dialect.user("How many?"))
    chat.append(reply, interrupted=True)
    history = dialect.user("How many?") + reply + dialect.user("Go on.")
    shown = json.dumps(chat.prompt(history, whole_history=True))
    assert "Let me lo" in shown and "look_up" not in shown and THOUGHT not in shown
    assert [message.get("interrupted", False) for message in chat.stored()] == [False, True, False]
    assert chat.abandoned() == []


@pytest.mark.parametrize("restarts", [False, True], ids=["running", "restarted"])
def test_a_resent_history_brings_nothing_deleted_back(tmp_path: Path, restarts: bool) -> None:
    with Sidecar(tmp_path) as memcar:
        chats = [[Conversation(memcar, dialect) for _ in range(3)] for dialect in DIALECTS]
        for whole, thinned, emptied in chats:
            for chat in (whole, thinned, emptied):
                chat.resend(chat.dialect.talk(*SAID))
            thinned.call("DeleteMessages", message_ids=[thinned.stored()[at]["id"] for at in (0, 4, 5, 9)])
            emptied.call("DeleteSession")
        if restarts:
            memcar.restart()
        for group in chats:
            for chat, kept in zip(group, [SAID, SAID[1:4] + SAID[6:9], []], strict=True):
                shown = json.dumps(chat.prompt(chat.dialect.talk(*SAID, "One more."), whole_history=True))
                assert (chat.texts(), chat.abandoned()) == ([*kept, "One more."], [])
                assert [text for text in SAID if text in shown] == kept


def test_a_late_resend_does_not_bring_a_deleted_reply_back(chat: Conversation, dialect: Dialect) -> None:
    chat.resend(dialect.talk(*SAID))
    chat.call("DeleteSession")
    chat.resend(dialect.talk(*SAID))
    assert chat.texts() == []


def test_a_new_call_after_a_deletion_is_kept(chat: Conversation, dialect: Dialect) -> None:
    def loop(shelf: int) -> list[Json]:
        calls = [Call(f"call_{shelf}", {"shelf": shelf}, f"{shelf} crates.")]
        return dialect.user(f"Shelf {shelf}?") + dialect.reply("", calls) + dialect.results(calls)

    chat.resend(loop(1))
    chat.call("DeleteSession")
    assert chat.resend(loop(2)) == 3
