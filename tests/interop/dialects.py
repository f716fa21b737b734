"""The same conversation, as each provider writes it."""

import json
from dataclasses import dataclass

from rules import Json

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
THOUGHT = "A private thought."
SYSTEM = "You run a warehouse."
TOOL = {"name": "look_up", "description": "Reads stock."}
SCHEMA = {"type": "object", "properties": {"shelf": {"type": "integer"}}}


@dataclass
class Call:
    id: str
    arguments: Json
    result: str = "Done."
    has_image: bool = False


class Dialect:
    """Each method gives a list, for some formats spend several items on one turn."""

    name: str
    key = "messages"

    @property
    def format(self) -> str:
        return f"FORMAT_{self.name.upper()}"

    def user(self, text: str, has_image: bool = False) -> list[Json]:
        return [{"role": "user", "content": self.with_image(text) if has_image else text}]

    def with_image(self, text: str) -> list[Json]:
        raise NotImplementedError

    def reply(self, text: str, calls: list[Call] | None = None, signature: str = "") -> list[Json]:
        """It thinks if it has a signature."""
        raise NotImplementedError

    def results(self, calls: list[Call]) -> list[Json]:
        raise NotImplementedError

    def request(self, items: list[Json]) -> Json:
        raise NotImplementedError

    def talk(self, *texts: str) -> list[Json]:
        """The user and the model take turns."""
        return [item for at, text in enumerate(texts) for item in (self.reply if at % 2 else self.user)(text)]


class OpenAiChat(Dialect):
    name = "openai_chat"

    def with_image(self, text: str) -> list[Json]:
        image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PNG}"}}
        return [{"type": "text", "text": text}, image]

    def reply(self, text: str, calls: list[Call] | None = None, signature: str = "") -> list[Json]:
        message: Json = {"role": "assistant", "content": text or None}
        if signature:
            message["reasoning_content"] = THOUGHT
        for call in calls or []:
            function = {"name": TOOL["name"], "arguments": json.dumps(call.arguments)}
            message.setdefault("tool_calls", []).append({"id": call.id, "type": "function", "function": function})
        return [message]

    def results(self, calls: list[Call]) -> list[Json]:
        return [{"role": "tool", "tool_call_id": call.id, "content": call.result} for call in calls]

    def request(self, items: list[Json]) -> Json:
        tools = [{"type": "function", "function": {**TOOL, "parameters": SCHEMA}}]
        return {"model": "gpt-4o", "messages": [{"role": "system", "content": SYSTEM}, *items], "tools": tools}


class OpenAiResponses(Dialect):
    name = "openai_responses"
    key = "input"

    def with_image(self, text: str) -> list[Json]:
        image = {"type": "input_image", "image_url": f"data:image/png;base64,{PNG}", "detail": "auto"}
        return [{"type": "input_text", "text": text}, image]

    def reply(self, text: str, calls: list[Call] | None = None, signature: str = "") -> list[Json]:
        items: list[Json] = [{"role": "assistant", "content": text}] if text else []
        for call in calls or []:
            arguments = json.dumps(call.arguments)
            items.append({"type": "function_call", "call_id": call.id, "name": TOOL["name"], "arguments": arguments})
        if not signature:
            return items
        if text:
            content = [{"type": "output_text", "text": text, "annotations": []}]
            items[0] |= {"type": "message", "content": content, "status": "completed", "phase": "commentary"}
        summary = [{"type": "summary_text", "text": THOUGHT}]
        reasoning = {"type": "reasoning", "id": f"rs_{signature}", "summary": summary, "encrypted_content": signature}
        return [reasoning, *({**item, "id": f"item{at}_{signature}"} for at, item in enumerate(items))]

    def results(self, calls: list[Call]) -> list[Json]:
        return [
            {
                "type": "function_call_output",
                "call_id": call.id,
                "output": self.with_image(call.result) if call.has_image else call.result,
            }
            for call in calls
        ]

    def request(self, items: list[Json]) -> Json:
        tools = [{"type": "function", **TOOL, "parameters": SCHEMA, "strict": False}]
        return {"model": "gpt-4o", "instructions": SYSTEM, "input": items, "tools": tools}


class Anthropic(Dialect):
    name = "anthropic"

    def with_image(self, text: str) -> list[Json]:
        image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PNG}}
        return [{"type": "text", "text": text}, image]

    def reply(self, text: str, calls: list[Call] | None = None, signature: str = "") -> list[Json]:
        content: list[Json] = [{"type": "thinking", "thinking": THOUGHT, "signature": signature}] if signature else []
        content += [{"type": "text", "text": text}] if text else []
        content += [
            {"type": "tool_use", "id": it.id, "name": TOOL["name"], "input": it.arguments} for it in calls or []
        ]
        return [{"role": "assistant", "content": content}]

    def results(self, calls: list[Call]) -> list[Json]:
        content = [
            {
                "type": "tool_result",
                "tool_use_id": call.id,
                "content": self.with_image(call.result) if call.has_image else call.result,
            }
            for call in calls
        ]
        return [{"role": "user", "content": content}] if calls else []

    def request(self, items: list[Json]) -> Json:
        return {
            "model": "claude-sonnet-4-5",
            "max_tokens": 2048,
            "system": SYSTEM,
            "messages": items,
            "tools": [{**TOOL, "input_schema": SCHEMA}],
        }


class Gemini(Dialect):
    name = "gemini"
    key = "contents"

    def user(self, text: str, has_image: bool = False) -> list[Json]:
        return [{"role": "user", "parts": self.with_image(text) if has_image else [{"text": text}]}]

    def with_image(self, text: str) -> list[Json]:
        return [{"text": text}, {"inlineData": {"mimeType": "image/png", "data": PNG}}]

    def reply(self, text: str, calls: list[Call] | None = None, signature: str = "") -> list[Json]:
        parts: list[Json] = [{"text": THOUGHT, "thought": True}] if signature else []
        parts += [{"text": text}] if text else []
        for at, call in enumerate(calls or []):
            signed = {"thoughtSignature": signature} if signature and at == 0 else {}
            parts.append({"functionCall": {"name": TOOL["name"], "args": call.arguments}, **signed})
        return [{"role": "model", "parts": parts}]

    def results(self, calls: list[Call]) -> list[Json]:
        parts = [{"functionResponse": {"name": TOOL["name"], "response": {"output": call.result}}} for call in calls]
        return [{"role": "user", "parts": parts}] if calls else []

    def request(self, items: list[Json]) -> Json:
        tools = [{"functionDeclarations": [{**TOOL, "parametersJsonSchema": SCHEMA}]}]
        return {"systemInstruction": {"parts": [{"text": SYSTEM}]}, "contents": items, "tools": tools}


CHAT, RESPONSES, ANTHROPIC, GEMINI = DIALECTS = OpenAiChat(), OpenAiResponses(), Anthropic(), Gemini()
