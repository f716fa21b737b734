"""The share of a question's evidence that a prompt holds, and the time that takes, for memcar or mem0.

Each conversation is stored as one user, and each question is asked in a new session. It scores the share of its
evidence messages whose whole text is in the prompt. A prompt over budget scores 0.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from statistics import mean

from .common import Json, arguments, messages_of, percentile_ms, read_jsonl, report, share, timed, tokens

Store = Callable[[Json], None]
# Takes a user, a question, a budget and the time, and returns the texts that a model would be shown.
Ask = Callable[[str, str, int, str], list[str]]
System = AbstractContextManager[tuple[Store, Ask]]


# The two systems cannot be installed together, so each is imported only when it is chosen.
@contextmanager
def memcar() -> Iterator[tuple[Store, Ask]]:
    from .server import ask, serving, store

    with serving() as client:
        yield partial(store, client), partial(ask, client)


@contextmanager
def mem0() -> Iterator[tuple[Store, Ask]]:
    from .peer_mem0 import ask, opened, store

    with opened() as memory:
        yield partial(store, memory), partial(ask, memory)


SYSTEMS: dict[str, Callable[[], System]] = {"memcar": memcar, "mem0": mem0}


def squeeze(text: str) -> str:
    return " ".join(text.split())


def measure(system: str, path: Path, budgets: list[int]) -> None:
    scores: dict[int, list[float]] = {budget: [] for budget in budgets}
    asking: dict[int, list[float]] = {budget: [] for budget in budgets}
    storing: list[float] = []
    stored = 0
    for conversation in read_jsonl(path, "id", "sessions", "questions"):
        texts = {message["id"]: squeeze(message["text"]) for message in messages_of(conversation)}
        stored += len(texts)
        # Each gets a fresh store, since mem0's search slows down with other users' memories.
        with SYSTEMS[system]() as (store, ask):
            with timed(storing):
                store(conversation)
            for question, budget in product(conversation["questions"], budgets):
                now = question.get("time") or conversation["sessions"][-1]["time"]
                with timed(asking[budget]):
                    parts = ask(conversation["id"], question["text"], budget, now)
                prompt, fits = squeeze("\n".join(parts)), sum(map(tokens, parts)) <= budget
                scores[budget].append(fits * mean(texts[evidence] in prompt for evidence in question["evidence"]))
    if not scores[budgets[0]]:
        raise SystemExit(f"{path} has no questions")
    report(
        system=system,
        data=path.stem,
        questions=len(scores[budgets[0]]),
        recall={budget: share(scores[budget]) for budget in budgets},
        p50_ms={budget: percentile_ms(asking[budget], 50) for budget in budgets},
        p99_ms={budget: percentile_ms(asking[budget], 99) for budget in budgets},
        messages_per_s=round(stored / sum(storing)),
    )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="conversations with questions")
    parser.add_argument("--system", choices=SYSTEMS, default="memcar")
    parser.add_argument("--budgets", type=int, nargs="+", default=[500, 1000, 2000, 4000])
    args = parser.parse_args()
    for file in args.files:
        measure(args.system, file, args.budgets)
