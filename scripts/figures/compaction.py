"""The time of a request that compacts, in a short session and in a long one."""

from itertools import cycle, islice
from pathlib import Path

from memcar import Client

from .common import Json, arguments, messages_of, percentile_ms, read_jsonl, report, timed
from .server import scope, serving, to_wire

BUDGET, ROUNDS = 3000, 6
# A session is the file's first messages over and over. Those that follow are timed, from a later start in each round.
HISTORY_MESSAGES, TIMED_MESSAGES, STRIDE = 2000, 300, 50


def compactions(client: Client, user: str, history: list[Json], later: list[Json]) -> list[float]:
    request = {"scope": scope(user, "s"), "max_prompt_tokens": BUDGET}
    client.build_prompt(messages=history, **request)
    seconds: list[float] = []
    for message in later:
        with timed(seconds):
            built = client.build_prompt(messages=[message], **request)
        if built["epoch_cause"] != "EPOCH_CAUSE_COMPACTION":
            seconds.pop()
    return seconds


def measure(path: Path, lengths: list[int]) -> None:
    said = [message for conversation in read_jsonl(path, "sessions") for message in messages_of(conversation)]
    messages = [to_wire({"role": message["role"], "text": message["text"]}) for message in said]
    with serving("--embedder", "none") as client:
        for turns in lengths:
            history = list(islice(cycle(messages[:HISTORY_MESSAGES]), 2 * turns))
            seconds = []
            for number in range(ROUNDS):
                start = HISTORY_MESSAGES + number * STRIDE
                later = list(islice(cycle(messages), start, start + TIMED_MESSAGES))
                seconds += compactions(client, f"{turns}-{number}", history, later)
            if not seconds:
                raise SystemExit(f"the messages of {path} are too short to fill {BUDGET} tokens")
            report(turns=turns, compactions=len(seconds), p50_ms=percentile_ms(seconds, 50))


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("file", type=Path, help="conversations")
    parser.add_argument("--turns", type=int, nargs="+", default=[100, 10_000], help="the lengths of the sessions")
    args = parser.parse_args()
    measure(args.file, args.turns)
