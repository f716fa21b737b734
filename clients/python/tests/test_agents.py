"""What every adapter promises, with real agents against the mock model server."""

import asyncio
import json
from collections.abc import Iterator
from typing import Any

import mock_model
import pytest
from runtimes import RUNTIMES, SYSTEM, read_log
from sidecar import Sidecar

from memcar import Client


@pytest.fixture(params=RUNTIMES)
def agent(request: pytest.FixtureRequest, client: Client) -> Iterator[Any]:
    with asyncio.Runner() as loop:
        yield RUNTIMES[request.param](loop)


def script(*steps: dict[str, Any]) -> None:
    mock_model.script[:] = steps


def call(name: str, **arguments: Any) -> dict[str, Any]:
    return {"calls": [{"name": name, "arguments": arguments}]}


def shown(at: int = -1) -> str:
    return json.dumps(mock_model.requests[at]["body"])


def stored(client: Client, user: str, session: str, **options: Any) -> list[dict[str, Any]]:
    return client.list_messages(scope={"user_id": user, "session_id": session}, **options)["messages"]


def test_an_agent_works_and_remembers(agent: Any, client: Client, shared_sidecar: Sidecar, user: str) -> None:
    agent.say(user, "monday", "I am allergic to peanuts. The gate code is kestrel-4417.")

    line = read_log().splitlines()[1233]
    script(call("read_log"), call("memory_expand", handle="$HANDLE", pattern=line), {"text": "Found it."})
    assert agent.say(user, "monday", "Read the conveyor's log.", stream=True) == "Found it."
    assert "kestrel-4417" in shown(-3)
    assert line not in shown(-2) and len(shown(-2)) < len(read_log()) / 4
    assert shown().count(line) >= 2, "once in the call, and once in its result"

    for turn in range(8):
        if turn == 4:
            shared_sidecar.restart()
        script({"text": f"Aisle {turn} is counted. " + "The shelves there hold boxes of bolts. " * 50})
        agent.say(user, "monday", f"Count aisle {turn}.")
    assert "Aisle 6 is counted" in shown() and shown().count("The shelves there") < 7 * 50
    assert shown().count(SYSTEM) == 1
    compactions = client.list_compactions(scope={"user_id": user, "session_id": "monday"})["compactions"]
    assert "EPOCH_CAUSE_COMPACTION" in [it["cause"] for it in compactions]
    roles = "".join(it["role"][5] for it in stored(client, user, "monday", include_abandoned=True))
    assert roles == "UA" + "UATATA" + "UA" * 8, "each message is stored once"

    client.wait_until_idle(scope={"user_id": user})
    for asker, remembers in ((user, True), (f"{user}/stranger", False)):
        script(call("memory_search", query="gate code"), {"text": "Done."})
        agent.say(asker, "tuesday", "What snack can I have?")
        assert ("peanuts" in shown(-2)) == remembers
        assert ("kestrel-4417" in shown()) == remembers


def test_a_tool_loop_can_compact_midway(agent: Any, client: Client, user: str) -> None:
    rounds = [
        {"text": f"Step {step}. " + "I check the belts once more. " * 40, **call("read_log")} for step in range(9)
    ]
    script(*rounds, {"text": "All belts run."})
    assert agent.say(user, "loop", "Check the belts.") == "All belts run."
    assert shown().count("once more") < 9 * 40
    assert len(stored(client, user, "loop", include_abandoned=True)) == 20


def test_a_broken_stream_is_stored_as_interrupted(agent: Any, client: Client, user: str) -> None:
    agent.say(user, "cut", "Hello.")
    script({"text": "The dock opens at nine.", **call("memory_search", query="half a call"), "cut": True})
    with pytest.raises(Exception, match=r"(?i)connection|incomplete"):
        agent.say(user, "cut", "When does the dock open?", stream=True)
    last = stored(client, user, "cut")[-1]
    assert (last["content"], last["interrupted"], last["tool_calls"]) == ("The dock opens at nine.", True, [])

    agent.say(user, "cut", "Go on.")
    assert "The dock opens at nine." in shown() and "half a" not in shown()


@pytest.mark.parametrize("stream", [False, True])
def test_saying_the_same_twice_is_two_turns(agent: Any, client: Client, user: str, stream: bool) -> None:
    for _ in range(3):
        agent.say(user, "again", "Next.", stream)
    assert [it["content"] for it in stored(client, user, "again")] == ["Next.", "OK."] * 3
