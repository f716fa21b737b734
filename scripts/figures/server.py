"""A throwaway memcar, which the MEMCAR_* variables set up, and the calls that several measurements make."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from memcar import Client

from .common import Json, binary

START_SECONDS = 60
# Long enough to wait until a manual has been embedded.
CALL_SECONDS = 1800


@contextmanager
def serving(*flags: str, log: Path | None = None) -> Iterator[Client]:
    # The data must never reach a database that the caller's environment happens to name.
    environment = {name: value for name, value in os.environ.items() if name != "MEMCAR_POSTGRES_URL"}
    with tempfile.TemporaryDirectory(prefix="memcar-") as scratch:
        log = log or Path(scratch, "log")
        places = ["--data-dir", f"{scratch}/data", "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"]
        command = [binary(), "serve", *places, "--log", "info", *flags]
        with log.open("wb") as errors, subprocess.Popen(command, env=environment, stderr=errors) as process:
            try:
                with Client(_address(process, log), timeout=CALL_SECONDS) as client:
                    yield client
            finally:
                process.kill()


def _address(process: subprocess.Popen[bytes], log: Path) -> str:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        for line in log.read_text().splitlines(keepends=True):
            if '"serving"' in line and line.endswith("\n"):
                return str(json.loads(line)["listen"])
        time.sleep(0.02)
    raise SystemExit(f"memcar did not start: {log.read_text()[-500:]}")


def scope(user: str, session: str = "") -> Json:
    return {"user_id": user, "session_id": session}


def to_wire(message: Json) -> Json:
    """A message of a data file, with `text` or in OpenAI's chat format, as a memcar.v1.Message."""
    wire = {key: message[key] for key in ("id", "name", "tool_call_id") if message.get(key)}
    if message.get("time"):
        wire["time"] = datetime.fromisoformat(message["time"])
    return wire | {
        "role": f"ROLE_{message['role'].upper()}",
        "content": message.get("text") or message.get("content") or "",
        "tool_calls": [{"id": call["id"], **call["function"]} for call in message.get("tool_calls") or []],
    }


def from_wire(wire: Json) -> Json:
    """A memcar.v1.Message in OpenAI's chat format."""
    return {
        "role": wire["role"].removeprefix("ROLE_").lower(),
        "content": wire["content"],
        "tool_call_id": wire["tool_call_id"],
        "tool_calls": [{"id": call["id"], "function": call} for call in wire["tool_calls"]],
    }


def append(client: Client, user: str, session: str, messages: list[Json]) -> None:
    client.append_messages(scope=scope(user, session), messages=[to_wire(message) for message in messages])


def store(client: Client, conversation: Json) -> None:
    """Stores a conversation as the user with its id, and waits until that is embedded."""
    for session in conversation["sessions"]:
        dated = [message | {"time": session["time"]} for message in session["messages"]]
        append(client, conversation["id"], session["id"], dated)
    settle(client, conversation["id"])


def settle(client: Client, user: str) -> None:
    client.wait_until_idle(scope=scope(user))
    # The server goes on without a model that fails, and the result would pass for that model's.
    status = client.get_status()
    if problem := status["embedder_problem"] or status["llm_problem"]:
        raise SystemExit(f"a model is not working: {problem}")


def ask(client: Client, user: str, question: str, budget: int, now: str, **fields: Any) -> list[str]:
    """The texts of the prompt that a question gets in a new session. Nothing is stored."""
    built = client.build_prompt(
        scope=scope(user, "new-session"),
        messages=[to_wire({"role": "user", "text": question, "time": now})],
        max_prompt_tokens=budget,
        now=datetime.fromisoformat(now),
        preview=True,
        **fields,
    )
    return [message["content"] for message in built["messages"]]


def pages(rpc: Callable[..., Json], **fields: Any) -> Iterator[Json]:
    token = ""
    while True:
        page = rpc(page_token=token, **fields)
        yield page
        if not (token := page["next_page_token"]):
            return
