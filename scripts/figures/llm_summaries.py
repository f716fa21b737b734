"""How an LLM's summaries fare in memcar's check, when the first dialogues of a file are played as one session."""

import json
import tempfile
from collections import Counter
from pathlib import Path

from .common import arguments, read_jsonl, report
from .server import scope, serving, settle, to_wire

BUDGET = 2000
FLAGS = ["--embedder", "none", "--llm-context", "2048", "--llm-concurrency", "1", "--llm-timeout", "120s"]


def measure(path: Path, url: str, turns: int) -> None:
    dialogues = read_jsonl(path, "messages")
    said = [{"role": message["role"], "text": message["text"]} for each in dialogues for message in each["messages"]]
    ends = [place + 1 for place, message in enumerate(said) if message["role"] == "user"][:turns]
    with tempfile.TemporaryDirectory(prefix="memcar-") as scratch:
        log = Path(scratch, "log")
        with serving("--llm-url", url, *FLAGS, log=log) as client:
            for start, end in zip([0, *ends], ends, strict=False):
                new = [to_wire(message) for message in said[start:end]]
                client.build_prompt(scope=scope("u", "s"), messages=new, max_prompt_tokens=BUDGET)
                settle(client, "u")
        events = [json.loads(line) for line in log.read_text().splitlines()]
    report(turns=len(ends), outcomes=Counter(event["outcome"] for event in events if "outcome" in event))


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("file", type=Path, help="dialogues")
    parser.add_argument("--llm-url", required=True, help="an OpenAI-compatible chat endpoint")
    parser.add_argument("--turns", type=int, default=100)
    args = parser.parse_args()
    measure(args.file, args.llm_url, args.turns)
