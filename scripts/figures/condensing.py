"""How often a condensed tool output holds every fact that the next step needs, for memcar or Headroom.

The budget is a tenth of the output's tokens, between 500 and 2,000. memcar must stay within it, and give the original
back byte for byte. Headroom takes no budget, so it never fails for size.
"""

import json
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .common import Json, arguments, encoding, read_jsonl, report, share, timed, tokens
from .server import pages, scope, serving

# Takes a case, its output and a list for the time taken. Returns the result, and whether that is small enough.
Condense = Callable[[Json, str, list[float]], tuple[str, bool]]

WARM_UP_CASE = {"id": "warm-up", "tool_name": "warm_up", "query": ""}
WARM_UP_OUTPUT = json.dumps([{"id": number} for number in range(500)])
HEADROOM_OFFLINE = {
    "DO_NOT_TRACK": "1",
    "HEADROOM_BEACON": "off",
    "HEADROOM_OFFLINE": "1",
    "HEADROOM_TELEMETRY": "off",
    "HEADROOM_UPDATE_CHECK": "off",
    "HF_HUB_OFFLINE": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}


@contextmanager
def memcar() -> Iterator[Condense]:
    with serving() as client:

        def condense(case: Json, output: str, seconds: list[float]) -> tuple[str, bool]:
            user, budget = scope(case["id"], "s"), min(max(tokens(output) // 10, 500), 2000)
            with timed(seconds):
                answer = client.condense(
                    scope=user, content=output, tool_name=case["tool_name"], query=case["query"], max_tokens=budget
                )
            if answer["content"] != output:
                original = pages(client.expand, scope=user, handle=answer["handle"])
                if "".join(page["content"] for page in original) != output:
                    raise SystemExit(f"{case['id']}: Expand did not give the original back")
            return answer["content"], tokens(answer["content"]) <= budget

        yield condense


@contextmanager
def headroom() -> Iterator[Condense]:
    """Offline, and so without its optional model for prose."""
    with tempfile.TemporaryDirectory(prefix="headroom-") as state:
        # Headroom reads these, and asks tiktoken for the vocabulary, as it is imported.
        os.environ.update(HEADROOM_OFFLINE, HEADROOM_WORKSPACE_DIR=state, HEADROOM_CONFIG_DIR=state)
        encoding()
        from headroom import compress

        def condense(case: Json, output: str, seconds: list[float]) -> tuple[str, bool]:
            call = {"id": "c", "type": "function", "function": {"name": case["tool_name"], "arguments": "{}"}}
            messages: list[Json] = [{"role": "user", "content": case["query"]}] if case["query"] else []
            messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": "c", "content": output})
            with timed(seconds):
                compressed = compress(messages, model="gpt-4o")
            return compressed.messages[-1]["content"], True

        yield condense


SYSTEMS = {"memcar": memcar, "headroom": headroom}


def holds(result: str, fact: str) -> bool:
    """Also where the fact is written with JSON's escapes."""
    return fact in result or json.dumps(fact)[1:-1] in result


def measure(system: str, path: Path) -> None:
    cases = read_jsonl(path, "id", "file", "tool_name", "query", "must_keep")
    missed: list[str] = []
    seconds: list[float] = []
    before = after = size = 0
    with SYSTEMS[system]() as condense:
        condense(WARM_UP_CASE, WARM_UP_OUTPUT, [])
        for case in cases:
            raw = (path.parent / case["file"]).read_bytes()
            output = raw.decode()
            result, fits = condense(case, output, seconds)
            if not (fits and all(holds(result, fact) for fact in case["must_keep"])):
                missed.append(case["id"])
            before, after, size = before + tokens(output), after + tokens(result), size + len(raw)
    report(
        system=system,
        cases=len(cases),
        all_facts_kept=share([case["id"] not in missed for case in cases]),
        tokens_left=round(after / before, 3),
        mb_per_s=round(size / sum(seconds) / 1e6, 2),
        missed=missed,
    )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("cases", type=Path, help="cases of tool output")
    parser.add_argument("--system", choices=SYSTEMS, default="memcar")
    args = parser.parse_args()
    measure(args.system, args.cases)
