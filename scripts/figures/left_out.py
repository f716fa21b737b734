"""Recall on each set, with the ranker's weights fitted to all the other sets."""

import json
import subprocess
import tempfile
from pathlib import Path

from .common import arguments, binary, report, share


def memcar(*words: str | Path) -> str:
    done = subprocess.run([binary(), *words], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def measure(files: list[Path], budget: str) -> None:
    scores = []
    with tempfile.TemporaryDirectory(prefix="memcar-") as scratch:
        # With one store for all the runs, each set is embedded once.
        store, weights = Path(scratch, "store"), Path(scratch, "weights.txt")
        for left_out in files:
            memcar("fit", "--keep", store, "--out", weights, *(file for file in files if file != left_out))
            table = memcar("eval", "--keep", store, "--weights", weights, "--budgets", budget, "--json", left_out)
            scores.append(json.loads(table)["recall"][budget])
            report(left_out=left_out.stem, recall=scores[-1])
    report(mean=share(scores))


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="conversations with questions")
    parser.add_argument("--budget", type=int, default=1000)
    args = parser.parse_args()
    if len(set(args.files)) < 2:
        parser.error("give two files or more")
    measure(args.files, str(args.budget))
