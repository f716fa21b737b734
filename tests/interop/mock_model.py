"""A scripted model server that rejects what its provider would. `python mock_model.py` prints its base URL.

POST /v1/chat/completions, /v1/responses, /v1/messages
    Answer with the next step of the script, or "OK." when there is none, as a stream if the body has "stream": true.
    A body that rules.py objects to gets a 400 and uses no step. Anthropic replies begin with signed thinking when the
    request enables thinking.
POST /script
    Replaces the script with a JSON list of steps: {"text": "..."}, {"calls": [{"name": "...", "arguments": {...}}]}
    or both in one. "$HANDLE" in an argument becomes the last memcar handle (16 hex digits) in the request.
    "cut": true drops the connection halfway through a stream: in the last call's arguments, or else in the text.
GET /requests
    Every request so far, as [{"path": ..., "body": ..., "problems": [...]}]. No problems means that it was accepted.
DELETE /requests
    Forgets them.
"""

import itertools
import json
import re
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import rules
from rules import Json

serial = itertools.count(1)
script: list[Json] = []
requests: list[Json] = []
# A reply, and the events that stream it.
Answer = tuple[Json, list[Json]]


def halves(text: str) -> list[str]:
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def chat(body: Json, text: str, calls: list[Json]) -> Answer:
    head = {"id": f"chatcmpl-{next(serial)}", "created": 0, "model": body.get("model")}
    usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
    message: Json = {"role": "assistant", "content": text or None}
    deltas: list[Json] = [{"role": "assistant", "content": ""}]
    deltas += [{"content": half} for half in halves(text) if text]
    for index, call in enumerate(calls):
        function = {"name": call["name"], "arguments": call["arguments"]}
        whole = {"id": call["id"], "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(whole)
        deltas.append({"tool_calls": [{**whole, "index": index, "function": {**function, "arguments": ""}}]})
        deltas += [{"tool_calls": [{"index": index, "function": {"arguments": h}}]} for h in halves(call["arguments"])]
    finish = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas] + [{**finish, "delta": {}}]
    events = [{**head, "object": "chat.completion.chunk", "choices": [choice]} for choice in choices]
    return {**head, "object": "chat.completion", "choices": [{**finish, "message": message}], "usage": usage}, events


def responses(body: Json, text: str, calls: list[Json]) -> Answer:
    output: list[Json] = []
    if text:
        part = {"type": "output_text", "text": text, "annotations": []}
        output.append({"type": "message", "id": f"msg_{next(serial)}", "role": "assistant", "content": [part]})
    output += [{**call, "type": "function_call", "id": f"fc_{next(serial)}", "call_id": call["id"]} for call in calls]
    reply = {
        "id": f"resp_{next(serial)}",
        "object": "response",
        "created_at": 0,
        "model": body.get("model"),
        "status": "completed",
        "output": [{**item, "status": "completed"} for item in output],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": 0,
            "output_tokens": 0,
            "total_tokens": 0,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    }
    events = [{"type": "response.created", "response": {**reply, "status": "in_progress", "output": []}}]
    for index, item in enumerate(reply["output"]):
        events += [{**event, "output_index": index} for event in response_item_events(item)]
    events.append({"type": "response.completed", "response": reply})
    return reply, [{**event, "sequence_number": number} for number, event in enumerate(events)]


def response_item_events(item: Json) -> Iterator[Json]:
    empty = {"content": []} if item["type"] == "message" else {"arguments": ""}
    yield {"type": "response.output_item.added", "item": {**item, **empty, "status": "in_progress"}}
    at: Json = {"item_id": item["id"]}
    if item["type"] == "message":
        part, at = item["content"][0], {**at, "content_index": 0}
        yield {"type": "response.content_part.added", **at, "part": {**part, "text": ""}}
        for half in halves(part["text"]):
            yield {"type": "response.output_text.delta", **at, "delta": half, "logprobs": []}
        yield {"type": "response.output_text.done", **at, "text": part["text"], "logprobs": []}
        yield {"type": "response.content_part.done", **at, "part": part}
    else:
        for half in halves(item["arguments"]):
            yield {"type": "response.function_call_arguments.delta", **at, "delta": half}
        yield {"type": "response.function_call_arguments.done", **at, "arguments": item["arguments"]}
    yield {"type": "response.output_item.done", "item": item}


def messages(body: Json, text: str, calls: list[Json]) -> Answer:
    # Each block: whole, as its stream opens it, and its deltas.
    streamed: list[tuple[Json, Json, list[Json]]] = []
    if (body.get("thinking") or {}).get("type") in {"enabled", "adaptive"}:
        thought, signed = {"thinking": "Let me see."}, {"signature": rules.signature(body, body["messages"])}
        deltas = [{"type": "thinking_delta", **thought}, {"type": "signature_delta", **signed}]
        streamed.append(({"type": "thinking", **thought, **signed}, {"thinking": "", "signature": ""}, deltas))
    if text:
        deltas = [{"type": "text_delta", "text": half} for half in halves(text)]
        streamed.append(({"type": "text", "text": text}, {"text": ""}, deltas))
    for call in calls:
        block = {"type": "tool_use", "id": call["id"], "name": call["name"], "input": json.loads(call["arguments"])}
        deltas = [{"type": "input_json_delta", "partial_json": half} for half in halves(call["arguments"])]
        streamed.append((block, {"input": {}}, deltas))
    stop = {"stop_reason": "tool_use" if calls else "end_turn", "stop_sequence": None}
    usage = {"input_tokens": 0, "output_tokens": 0}
    head = {"id": f"msg_{next(serial)}", "type": "message", "role": "assistant", "model": body.get("model")}
    events = [{"type": "message_start", "message": {**head, "content": [], "stop_reason": None, "usage": usage}}]
    for index, (block, empty, deltas) in enumerate(streamed):
        events.append({"type": "content_block_start", "index": index, "content_block": {**block, **empty}})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events += [{"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]
    return {**head, "content": [block for block, _, _ in streamed], **stop, "usage": usage}, events


# For each path: its format, its writer, and how many events to drop from the end so that the last delta is lost.
ENDPOINTS = {
    "/v1/chat/completions": ("openai_chat", chat, lambda calls: 2),
    "/v1/responses": ("openai_responses", responses, lambda calls: 4 if calls else 5),
    "/v1/messages": ("anthropic", messages, lambda calls: 4),
}


def scripted_calls(step: Json, body: Json) -> list[Json]:
    handles = re.findall(r"(?:\\n|[^\w-])([0-9a-f]{16})(?![\w-])", json.dumps(body, ensure_ascii=False), re.ASCII)
    handle = handles[-1] if handles else "$HANDLE"
    return [
        {
            "id": f"call_{next(serial)}",
            "name": call["name"],
            "arguments": json.dumps(call.get("arguments", {})).replace("$HANDLE", handle),
        }
        for call in step.get("calls", [])
    ]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self.answer(*((200, requests) if self.path == "/requests" else (404, {})))

    def do_DELETE(self) -> None:
        requests.clear()
        self.answer(200, {})

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        path = self.path.partition("?")[0]
        if path == "/script":
            script[:] = body
            return self.answer(200, {})
        if path not in ENDPOINTS:
            return self.answer(404, {})
        format, write, cut_count = ENDPOINTS[path]
        problems = rules.problems(format, body)
        requests.append({"path": path, "body": body, "problems": problems})
        if problems:
            error = {"type": "invalid_request_error", "message": "; ".join(problems)}
            return self.answer(400, {"type": "error", "error": error})
        step = script.pop(0) if script else {"text": "OK."}
        calls = scripted_calls(step, body)
        reply, events = write(body, step.get("text", ""), calls)
        if not body.get("stream"):
            return self.answer(200, reply)
        frames = [(f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events]
        if step.get("cut"):
            self.close_connection = True
            return self.stream(frames[: -cut_count(calls)])
        self.stream([*frames, *(["data: [DONE]\n\n"] if format == "openai_chat" else []), ""])

    def answer(self, status: int, value: Any) -> None:
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def stream(self, frames: list[str]) -> None:
        """An empty frame ends the stream properly."""
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for frame in frames:
            self.wfile.write(f"{len(frame.encode()):x}\r\n{frame}\r\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
