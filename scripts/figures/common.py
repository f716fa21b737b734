"""What every measurement needs: its arguments, its data, a token counter, a stopwatch, and a way to report."""

import hashlib
import json
import os
import shutil
import time
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import tiktoken

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("MEMCAR_BIN", str(ROOT / "target/release/memcar"))
VOCABULARY_URL = "https://openaipublic.blob.core.windows.net/encodings/o200k_base.tiktoken"


def arguments(description: str | None) -> ArgumentParser:
    return ArgumentParser(description=description, formatter_class=RawDescriptionHelpFormatter)


def binary() -> str:
    if found := shutil.which(BINARY):
        return found
    raise SystemExit(f"there is no program at {BINARY}: run `cargo build --release`, or set MEMCAR_BIN")


def read_jsonl(path: Path, *required: str) -> list[Json]:
    """The objects of a JSON Lines file. There is at least one, and each has the `required` keys."""
    try:
        lines = path.read_bytes().splitlines()
    except OSError as error:
        raise SystemExit(f"{path}: {error.strerror}") from None
    records = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except ValueError as error:
            raise SystemExit(f"{path}:{number}: not JSON: {error}") from None
        if not isinstance(record, dict) or any(key not in record for key in required):
            raise SystemExit(f"{path}:{number}: expected an object with {', '.join(required)}")
        records.append(record)
    if not records:
        raise SystemExit(f"{path} is empty")
    return records


def messages_of(conversation: Json) -> list[Json]:
    """The messages of all its sessions, each with its session's time."""
    sessions = conversation["sessions"]
    return [message | {"time": session["time"]} for session in sessions for message in session["messages"]]


@cache
def encoding() -> tiktoken.Encoding:
    """o200k_base. tiktoken downloads it, unless a build has left the tiktoken-rs crate's copy on this machine."""
    cargo = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    for shipped in sorted(cargo.glob("registry/src/*/tiktoken-rs-*/assets/o200k_base.tiktoken"))[-1:]:
        folder = Path(os.environ.setdefault("TIKTOKEN_CACHE_DIR", str(ROOT / "target/tiktoken")))
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(shipped, folder / hashlib.sha1(VOCABULARY_URL.encode()).hexdigest())
    return tiktoken.get_encoding("o200k_base")


@lru_cache(maxsize=200_000)
def tokens(text: str) -> int:
    return len(encoding().encode_ordinary(text))


@contextmanager
def timed(seconds: list[float]) -> Iterator[None]:
    """Adds to `seconds` how long the block took."""
    started = time.perf_counter()
    yield
    seconds.append(time.perf_counter() - started)


def percentile_ms(seconds: list[float], percent: int) -> float:
    return round(1000 * sorted(seconds)[len(seconds) * percent // 100], 2)


def share(scores: list[bool] | list[float]) -> float | None:
    return round(sum(scores) / len(scores), 3) if scores else None


def report(**fields: object) -> None:
    print(json.dumps(fields, ensure_ascii=False), flush=True)
