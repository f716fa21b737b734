"""A merge of topics is for good."""

import pytest

from memory_model import Json
from sidecar import Sidecar


class Chat:
    def __init__(self, memcar: Sidecar, user: str, session: str) -> None:
        self.memcar, self.scope = memcar, {"user_id": user, "session_id": session}

    def call(self, rpc: str, **request: object) -> Json:
        return self.memcar.call(rpc, scope=self.scope, **request)

    def say(self, text: str, topic: str, **request: object) -> list[str]:
        """Returns the window. A message's text is its id too."""
        message = {"id": text, "role": "ROLE_USER", "content": text, "topic": topic}
        prompt = self.call("BuildPrompt", messages=[message], max_prompt_tokens=600, **request)
        return [it["content"] for it in prompt["messages"] if not it["content"].startswith("<memcar")]

    def fork(self, session: str, **request: object) -> "Chat":
        self.call("ForkSession", new_session_id=session, **request)
        return Chat(self.memcar, self.scope["user_id"], session)


@pytest.fixture
def merged(memcar: Sidecar, request: pytest.FixtureRequest) -> Chat:
    chat = Chat(memcar, request.node.name, "monday")
    chat.say("one", "trip")
    chat.say("two", "work")
    chat.call("MergeTopics", from_topic="trip", into_topic="work")
    return chat


def test_a_merge_follows_a_fork(merged: Chat) -> None:
    assert merged.fork("tuesday").say("three", "trip") == ["one", "two", "three"]
    assert merged.fork("wednesday", message_id="one").say("three", "trip") == ["one", "three"]


def test_a_merge_outlasts_the_messages_before_it(merged: Chat) -> None:
    merged.say("three", "trip")
    merged.call("DeleteMessages", message_ids=["one", "two"])
    assert merged.say("four", "work") == ["three", "four"]


def test_a_merge_outlasts_all_messages_and_a_preview(merged: Chat) -> None:
    merged.call("DeleteMessages", message_ids=["one", "two"])
    merged.say("three", "trip", preview=True)
    merged.say("three", "trip")
    assert merged.say("four", "work") == ["three", "four"]


def test_an_emptied_session_takes_a_fork_that_merged_the_other_way(merged: Chat) -> None:
    merged.call("DeleteMessages", message_ids=["one", "two"])
    other = Chat(merged.memcar, merged.scope["user_id"], "tuesday")
    other.say("three", "work")
    other.call("MergeTopics", from_topic="work", into_topic="trip")
    assert other.fork("monday").say("four", "work") == ["three", "four"]
