"""Replays recorded runs, with a prompt before every model call, through memcar and LangChain's trim_messages.

The budget is a third of the run's tokens, between 3,000 and 32,000. docs/figures.md defines the three measures.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from langchain_core.messages import convert_to_messages, trim_messages
from memcar import Client

from .common import Json, arguments, messages_of, read_jsonl, report, share, tokens
from .server import from_wire, scope, serving, to_wire

# Takes how many messages of the run have been said, and returns the prompt.
Build = Callable[[int], list[Json]]

LONG_RUN_TOKENS = 16_000
MESSAGE_TOKENS = 4
LEAST_CACHED_TOKENS, CACHED_PRICE, FRESH_PRICE = 1024, 0.1, 1.25
VALUE = re.compile(r"[\w#./@-]{5,}", re.ASCII)


@dataclass
class Outcome:
    invalid: int
    bill: float
    needed: list[bool]


def functions(message: Json) -> list[Json]:
    return [call["function"] for call in message.get("tool_calls") or []]


def text_of(*messages: Json) -> str:
    lines = []
    for message in messages:
        lines += [message.get("content") or "", *(f"{f['name']} {f['arguments']}" for f in functions(message))]
    return "\n".join(lines)


def cost(*messages: Json) -> int:
    texts = sum(MESSAGE_TOKENS + tokens(message.get("content") or "") for message in messages)
    return texts + sum(tokens(f["name"]) + tokens(f["arguments"]) for message in messages for f in functions(message))


def same(one: Json, other: Json) -> bool:
    return one["role"] == other["role"] and text_of(one) == text_of(other)


def calls_are_answered(prompt: list[Json]) -> bool:
    unanswered: list[str] = []
    for message in prompt:
        if message["role"] == "tool":
            if message["tool_call_id"] not in unanswered:
                return False
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            return False
        else:
            unanswered = [call["id"] for call in message.get("tool_calls") or []]
    return not unanswered


def is_valid(prompt: list[Json], history: list[Json], budget: int) -> bool:
    first, newest = history[0], history[-1]
    if not prompt or prompt[-1]["role"] != newest["role"] or cost(*prompt) > budget:
        return False
    if first["role"] == "system" and not same(prompt[0], first):
        return False
    may_be_condensed = cost(newest) > min(budget // 10, 1000)
    shown = bool(text_of(prompt[-1])) if may_be_condensed else text_of(newest) in text_of(prompt[-1])
    return shown and calls_are_answered(prompt)


def price(prompt: list[Json], previous: list[Json]) -> float:
    repeated = 0
    for ours, theirs in zip(prompt, previous, strict=False):
        if not same(ours, theirs):
            break
        repeated += cost(ours)
    cached = repeated if repeated >= LEAST_CACHED_TOKENS else 0
    return CACHED_PRICE * cached + FRESH_PRICE * (cost(*prompt) - cached)


def reused_values(reply: Json, history: list[Json]) -> set[str]:
    """The ids, numbers and paths in the reply's calls that the history holds."""
    unescaped = re.sub(r"\\.", " ", " ".join(function["arguments"] for function in functions(reply)))
    said = text_of(*history)
    return {value for value in VALUE.findall(unescaped) if re.search(r"\d|\w/\w", value) and value in said}


def trimmed(run: list[Json], budget: int) -> Build:
    numbered = [message | {"id": str(n), "content": message.get("content") or ""} for n, message in enumerate(run)]
    converted = convert_to_messages(numbered)

    def build(said: int) -> list[Json]:
        kept = trim_messages(
            converted[:said],
            max_tokens=budget,
            include_system=True,
            start_on=("human", "ai"),
            token_counter=lambda messages: cost(*(run[int(message.id)] for message in messages)),
        )
        return [run[int(message.id)] for message in kept]

    return build


def through(client: Client, user: str, run: list[Json], budget: int) -> Build:
    system = run[0]["content"] if run[0]["role"] == "system" else ""
    sent = 1 if system else 0

    def build(said: int) -> list[Json]:
        nonlocal sent
        new, sent = [to_wire(message) for message in run[sent:said]], said
        built = client.build_prompt(scope=scope(user, "s"), system=system, messages=new, max_prompt_tokens=budget)
        return [from_wire(message) for message in built["messages"]]

    return build


def model_calls(run: list[Json]) -> list[int]:
    return [n for n in range(1, len(run)) if run[n]["role"] == "assistant" and run[n - 1]["role"] in ("user", "tool")]


def replay(run: list[Json], build: Build, budget: int) -> Outcome:
    previous: list[Json] = []
    invalid, paid, uncached, needed = 0, 0.0, 0, []
    for said in model_calls(run):
        history, prompt = run[:said], build(said)
        invalid += not is_valid(prompt, history, budget)
        paid, uncached, previous = paid + price(prompt, previous), uncached + cost(*history), prompt
        if functions(run[said]):
            shown = text_of(*prompt)
            needed += [value in shown for value in reused_values(run[said], history)]
    return Outcome(invalid, paid / uncached, needed)


def run_of(record: Json) -> list[Json]:
    if "sessions" in record:
        return [{"role": m["role"], "content": m["text"], "time": m["time"]} for m in messages_of(record)]
    return record.get("messages", [])


def measure(path: Path) -> None:
    outcomes = defaultdict(list)
    with serving() as client:
        for record in read_jsonl(path, "id"):
            run = run_of(record)
            if not model_calls(run):
                raise SystemExit(f"{path}: {record['id']} has no reply of the assistant's")
            size = cost(*run)
            budget, length = min(max(size // 3, 3000), 32_000), "long" if size > LONG_RUN_TOKENS else "short"
            outcomes[length, "trim_messages"].append(replay(run, trimmed(run, budget), budget))
            outcomes[length, "memcar"].append(replay(run, through(client, record["id"], run, budget), budget))
    for (length, system), runs in sorted(outcomes.items()):
        report(
            data=path.stem,
            runs=f"{len(runs)} {length}",
            system=system,
            invalid=sum(outcome.invalid for outcome in runs),
            bill=share([outcome.bill for outcome in runs]),
            needed=share([found for outcome in runs for found in outcome.needed]),
        )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="agent runs, or conversations")
    for file in parser.parse_args().files:
        measure(file)
