"""Draws facts or entities at random from what memcar finds in conversations, equally many for each language.

It prints one on each line, for you or a model to judge. Precision is the share that are judged right.
"""

import random
from collections import defaultdict
from pathlib import Path

from memcar import Client

from .common import Json, arguments, read_jsonl, report
from .facts import list_facts
from .server import pages, scope, serving, store

SEED = 2027


def facts(client: Client, user: str) -> list[Json]:
    return [{key: fact[key] for key in ("kind", "subject", "text")} for fact in list_facts(client, user)]


def entities(client: Client, user: str) -> list[Json]:
    """Each with its first mention. The user is left out unless some message names them."""
    found = []
    for entity in (entity for page in pages(client.list_entities, scope=scope(user)) for entity in page["entities"]):
        for first in client.get_timeline(scope=scope(user), name=entity["name"], page_size=1)["occurrences"]:
            found.append({"kind": entity["kind"], "name": entity["name"], "text": first["text"]})
    return found


LISTS = {"facts": facts, "entities": entities}


def draw(what: str, files: list[Path], count: int) -> None:
    pools: dict[str, list[Json]] = defaultdict(list)
    with serving("--embedder", "none") as client:
        for file in sorted(files):
            for conversation in read_jsonl(file, "id", "language", "sessions"):
                store(client, conversation)
                pools[conversation["language"]] += LISTS[what](client, conversation["id"])
    report(found={language: len(pool) for language, pool in pools.items()})
    chance = random.Random(SEED)
    for language, pool in sorted(pools.items()):
        for item in chance.sample(pool, min(count, len(pool))):
            report(language=language, **item)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("what", choices=LISTS)
    parser.add_argument("files", nargs="+", type=Path, help="conversations")
    parser.add_argument("--count", type=int, default=100, help="how many for each language")
    args = parser.parse_args()
    draw(args.what, args.files, args.count)
