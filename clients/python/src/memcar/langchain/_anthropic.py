"""LangChain's messages as ChatAnthropic posts them, so that memcar can place cache breakpoints and keep signed
thinking valid through a compaction."""

from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, HumanMessage

from .._plain import Json
from .._session import Format


class Anthropic:
    format: Format = "anthropic"

    def __init__(self, model: Any) -> None:
        self._model = model

    def write(self, message: BaseMessage) -> Json:
        if message.type == "system":
            return {"role": "user", "content": message.text}
        role = "assistant" if isinstance(message, AIMessage) else "user"
        if isinstance(message.content, str) and message.type != "tool" and not getattr(message, "tool_calls", None):
            return {"role": role, "content": message.content}
        # One at a time, because the model merges neighbours, and a merged message would look like an edit.
        written: list[Json] = self._model._get_request_payload([message])["messages"]
        return written[0] if written else {"role": role, "content": ""}

    def read(self, body: Json, has_system: bool) -> list[AnyMessage]:
        # ChatAnthropic takes the provider's own blocks, calls and results included.
        return [(HumanMessage if it["role"] == "user" else AIMessage)(it["content"]) for it in body["messages"]]
