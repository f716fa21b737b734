"""What the profile finds, against a set's own labels.

preferences  the dialogues whose first labelled message yields a fact
changes      the labelled changes of mind that are recognised, and the replacements that match no label
updates      the knowledge-update questions whose 500-token prompt shows the newest of their evidence
"""

from pathlib import Path
from typing import Any

from memcar import Client

from .common import Json, arguments, messages_of, read_jsonl, report, share
from .server import append, ask, pages, scope, serving, store

UPDATE_BUDGET = 500
NUMBER_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
DIGITS = {str(digit): word for digit, word in enumerate(NUMBER_WORDS)}


def list_facts(client: Client, user: str, session: str = "", **fields: Any) -> list[Json]:
    return [fact for page in pages(client.list_facts, scope=scope(user, session), **fields) for fact in page["facts"]]


def preferences(path: Path) -> None:
    found = []
    with serving("--embedder", "none") as client:
        for dialogue in read_jsonl(path, "id", "messages", "facts"):
            append(client, dialogue["id"], "s", dialogue["messages"])
            sources = [fact["source"]["message_id"] for fact in list_facts(client, dialogue["id"])]
            found.append(dialogue["facts"][0]["message"] in sources)
    report(preferences=len(found), became_facts=share(found))


def agrees(fact: Json, label: Json) -> bool:
    """They are of one message, and one's value holds the other's. A label's digit may be spelt out."""
    ours, theirs = fact["value"].lower(), (label.get("said") or label["value"]).lower()
    alike = ours in theirs or theirs in ours or DIGITS.get(theirs, theirs) in ours
    return bool(ours) and alike and fact["source"]["message_id"] == label["message"]


def labelled_change(old: Json, new: Json, labels: list[Json]) -> int | None:
    """The place of the label which says that `new` replaces `old`."""
    for place, label in enumerate(labels):
        earlier = (each for each in labels if (each["message"], each["key"]) == (label.get("replaces"), label["key"]))
        if agrees(new, label) and any(agrees(old, each) for each in earlier):
            return place
    return None


def changes(path: Path) -> None:
    labelled = recognised = made = wrong = 0
    with serving("--embedder", "none") as client:
        for dialogue in read_jsonl(path, "id", "messages", "facts"):
            append(client, dialogue["id"], "s", dialogue["messages"])
            facts = list_facts(client, dialogue["id"], "s", include_history=True)
            places = []
            for old in (fact for fact in facts if fact["replaced_by_fact_id"]):
                # A fact is listed once for each period that it held in.
                periods = (fact for fact in facts if fact["id"] == old["replaced_by_fact_id"])
                matches = (labelled_change(old, new, dialogue["facts"]) for new in periods)
                places.append(next((place for place in matches if place is not None), None))
            labelled += sum("replaces" in label for label in dialogue["facts"])
            recognised += len(set(places) - {None})
            made, wrong = made + len(places), wrong + places.count(None)
    report(changes=labelled, recognised=recognised, replacements=made, wrong=wrong)


def updates(path: Path) -> None:
    shown = []
    with serving() as client:
        for conversation in read_jsonl(path, "id", "sessions", "questions"):
            questions = [each for each in conversation["questions"] if each.get("category") == "knowledge-update"]
            if questions:
                store(client, conversation)
            said = {message["id"]: (message["time"], message["text"]) for message in messages_of(conversation)}
            for question in questions:
                _, newest = max(said[evidence] for evidence in question["evidence"])
                now = question.get("time") or conversation["sessions"][-1]["time"]
                parts = ask(client, conversation["id"], question["text"], UPDATE_BUDGET, now)
                shown.append(newest.strip() in "\n".join(parts))
    report(questions=len(shown), newer_statement_shown=share(shown))


MEASURES = {"preferences": preferences, "changes": changes, "updates": updates}

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("measure", choices=MEASURES)
    parser.add_argument("file", type=Path, help="dialogues with facts; for updates, conversations with questions")
    args = parser.parse_args()
    MEASURES[args.measure](args.file)
