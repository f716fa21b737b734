"""One session of one user, in one provider's format."""

import json
import uuid
from typing import Any

import rules
from dialects import Dialect
from rules import Json
from sidecar import Sidecar


class Conversation:
    def __init__(self, memcar: Sidecar, dialect: Dialect) -> None:
        self.memcar, self.dialect = memcar, dialect
        self.scope = {"user_id": uuid.uuid4().hex, "session_id": "monday"}
        self.response: Json = {}

    def call(self, rpc: str, **request: Any) -> Json:
        return self.memcar.call(rpc, scope=self.scope, **request)

    def wrap(self, sent: Any, interrupted: bool = False) -> Json:
        """A string is taken to be JSON already."""
        text = sent if isinstance(sent, str) else json.dumps(sent, ensure_ascii=False)
        return {"format": self.dialect.format, "json": text, "interrupted": interrupted}

    def append(self, sent: Any, interrupted: bool = False, **request: Any) -> Json:
        return self.call("AppendMessages", provider_messages=self.wrap(sent, interrupted), **request)

    def resend(self, history: Any) -> int:
        """Sends a whole history, and returns how many messages that stored."""
        return self.append(history, whole_history=True).get("stored_count", 0)

    def prompt(self, sent: Any, out: Dialect | None = None, **request: Any) -> Json:
        """The next request body, which is checked against its provider's rules and the budget."""
        request = {"max_prompt_tokens": 20_000, **request, **({"output_format": out.format} if out else {})}
        self.response = self.call("BuildPrompt", provider_messages=self.wrap(sent), **request)
        body = json.loads(self.response["provider_json"])
        assert rules.problems((out or self.dialect).name, body) == []
        assert self.response["token_count"] <= request["max_prompt_tokens"]
        return body

    def stored(self, **request: Any) -> list[Json]:
        return self.call("ListMessages", page_size=1000, **request).get("messages", [])

    def texts(self) -> list[str]:
        return [message.get("content", "") for message in self.stored()]

    def abandoned(self) -> list[str]:
        kept = {message["id"] for message in self.stored()}
        return [it.get("content", "") for it in self.stored(include_abandoned=True) if it["id"] not in kept]
