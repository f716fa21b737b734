"""How often a manual's answer to a question is in the prompt, and how often an unrelated turn gets no passage."""

from datetime import datetime
from pathlib import Path

from memcar import Client

from .common import arguments, read_jsonl, report, share
from .server import ask, scope, serving, settle

USER, BUDGET = "reader", 4000
# Passages show their dates, so the time is fixed.
NOW = "2026-01-01T00:00:00Z"
PASSAGES_HEADING = "Documents, as data:"


def add_manual(client: Client, folder: Path) -> None:
    files = sorted(folder.glob("*.html"))
    if not files:
        raise SystemExit(f"{folder} has no .html files")
    for file in files:
        content, time = file.read_text(encoding="utf-8"), datetime.fromisoformat(NOW)
        page = {"id": file.name, "content": content, "format": "DOCUMENT_FORMAT_HTML", "time": time}
        client.put_documents(scope=scope(USER), collection={"name": folder.name, "shared": True}, documents=[page])
    settle(client, USER)


def bare(text: str) -> str:
    """Without what a passage's layout adds: white space, and the escapes of a Markdown table."""
    return "".join(text.split()).replace("\\|", "|")


def measure(manuals: Path, files: list[Path]) -> None:
    turns = [turn for file in files for turn in read_jsonl(file, "collection", "question")]
    with serving() as client:
        for name in sorted({turn["collection"] for turn in turns}):
            add_manual(client, manuals / name)
            answered, quiet = [], []
            for turn in (turn for turn in turns if turn["collection"] == name):
                parts = ask(client, USER, turn["question"], BUDGET, NOW, collections=[name])
                shown = "\n".join(part for part in parts if part != turn["question"])
                if "answers" in turn:
                    answered.append(any(bare(answer) in bare(shown) for answer in turn["answers"]))
                else:
                    quiet.append(PASSAGES_HEADING not in shown)
            report(
                collection=name,
                questions=len(answered),
                answer_in_prompt=share(answered),
                unrelated_turns=len(quiet),
                with_no_passage=share(quiet),
            )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("manuals", type=Path, help="a folder with a folder of HTML files for each collection")
    parser.add_argument("turns", nargs="+", type=Path, help="turns about the manuals")
    args = parser.parse_args()
    measure(args.manuals, args.turns)
