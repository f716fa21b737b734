"""How the time of Condense grows with an output's size: for generated JSON and CSV, and for each file given."""

import json
import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

from .common import Json, arguments, percentile_ms, report, timed
from .server import scope, serving, settle

ROUNDS = 3
JSON_ROW_BYTES, CSV_ROW_BYTES = 72, 30
TABLE_QUERY, TEXT_QUERY = "cheapest in Oslo", "where is the parser option set"


def rows(size: int, row_bytes: int) -> Iterator[Json]:
    chance = random.Random(size)
    for number in range(size // row_bytes):
        name, price = f"item{chance.randrange(10**6)}", chance.randrange(10**5) / 100
        yield {"id": number, "name": name, "price": price, "city": chance.choice(["Oslo", "Lima", "Pune"])}


def json_table(size: int) -> str:
    return json.dumps(list(rows(size, JSON_ROW_BYTES)))


def csv_table(size: int) -> str:
    return "id,name,price,city\n" + "".join(",".join(map(str, r.values())) + "\n" for r in rows(size, CSV_ROW_BYTES))


def repeated(file: Path, size: int) -> str:
    """Whole lines of the file over and over, with other digits in each copy so that the copies do not just merge."""
    text = file.read_text(encoding="utf-8")
    if not text:
        raise SystemExit(f"{file} is empty")
    numbers = range(1, size // len(text.encode()) + 2)
    copies = "".join(text.replace("1", str(n % 10)).replace("3", str(n // 10 % 10)) for n in numbers)
    cut = copies.encode()[:size].decode(errors="ignore")
    return cut[: cut.rfind("\n") + 1] or cut


def measure(files: list[Path], largest: int) -> None:
    outputs: list[tuple[str, Callable[[int], str], str]] = [
        ("JSON", json_table, TABLE_QUERY),
        ("CSV", csv_table, TABLE_QUERY),
        *((file.name, partial(repeated, file), TEXT_QUERY) for file in files),
    ]
    # Each call has a new user, since a user's equal outputs are stored once.
    users = map(str, count())
    with serving("--embedder", "none") as client:
        for name, make, query in outputs:
            medians = {}
            for size in (largest // 100, largest // 10, largest):
                output = make(size)
                seconds: list[float] = []
                for _ in range(ROUNDS):
                    user = next(users)
                    with timed(seconds):
                        client.condense(scope=scope(user), content=output, query=query)
                    settle(client, user)
                medians[size] = percentile_ms(seconds, 50)
            report(output=name, p50_ms=medians, last_growth=round(medians[largest] / medians[largest // 10], 1))


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="tool outputs in UTF-8")
    parser.add_argument("--mib", type=int, default=16, choices=range(1, 32), metavar="1..31", help="the largest size")
    args = parser.parse_args()
    measure(args.files, args.mib << 20)
