"""Each answer whose size the protos limit is whole at that limit, and cut just over it."""

import base64
import random
from collections.abc import Callable
from functools import partial
from itertools import combinations

import pytest

from largest_requests import NOTES, log
from sidecar import Sidecar
from wire import Json, channel_to, over_grpc, said

MIB = 1 << 20
Call = Callable[..., Json]


@pytest.fixture
def call(memcar: Sidecar, request: pytest.FixtureRequest) -> Call:
    """Calls an RPC for a tenant of this test's own."""

    def call(rpc: str, user: str = "ann", session: str = "monday", **fields: object) -> Json:
        return memcar.call(rpc, scope={"tenant": request.node.name, "user_id": user, "session_id": session}, **fields)

    return call


def relate(call: Call, first: object, second: object) -> None:
    call("PutRelation", relation={"from": f"firm{first}", "label": "supplies", "to": f"firm{second}"})


def mention(call: Call, number: int) -> None:
    if number == 0:
        call("PutEntity", entity={"name": "Borealis"})
    call("AppendMessages", messages=said(f"I met Borealis on day {number}."))


def begin_epoch(call: Call, number: int) -> None:
    """A first prompt is no compaction, and each change of the encoding is one."""
    for turn in [0, 1] if number == 0 else [number + 1]:
        encoding = ["ENCODING_O200K_BASE", "ENCODING_CL100K_BASE"][turn % 2]
        call("BuildPrompt", messages=said("Go on."), from_start=True, max_prompt_tokens=500, encoding=encoding)


# For each RPC: the items' field, the most in a page, the rest of its request, and what adds the nth item.
LISTS: dict[str, tuple[str, int, Json, Callable[[Call, int], object]]] = {
    "ListMessages": ("messages", 1000, {}, lambda call, n: call("AppendMessages", messages=said(f"n{n}"))),
    "ListSessions": ("sessions", 1000, {}, lambda call, n: call("AppendMessages", session=f"n{n}", messages=said("a"))),
    "ListUsers": ("user_ids", 1000, {}, lambda call, n: call("AppendMessages", user=f"n{n}", messages=said("a"))),
    "ListFacts": ("facts", 500, {}, lambda call, n: call("PutFact", text=f"n{n}")),
    "ListEntities": ("entities", 1000, {}, lambda call, n: call("PutEntity", entity={"name": f"firm{n}"})),
    "GetTimeline": ("occurrences", 1000, {"name": "Borealis"}, mention),
    "ListPrompts": ("prompts", 1000, {}, lambda call, n: begin_epoch(call, n + 1)),
    "ListCompactions": ("compactions", 1000, {}, begin_epoch),
    "ListDocuments": (
        "documents",
        1000,
        NOTES,
        lambda call, n: call("PutDocuments", **NOTES, documents=[{"id": f"n{n}", "content": "Hello."}]),
    ),
}


@pytest.mark.parametrize("rpc", LISTS)
def test_a_page_is_cut_to_its_most(call: Call, rpc: str) -> None:
    field, most, request, add = LISTS[rpc]
    for number in range(most + 1):
        add(call, number)
    page = partial(call, rpc, **request)

    assert [len(page(page_size=size)[field]) for size in [0, most - 1, most, most + 1]] == [100, most - 1, most, most]
    assert page(page_token=page(page_size=most + 1)["next_page_token"])[field]


def test_a_search_gives_1000_hits_at_most(call: Call) -> None:
    call("AppendMessages", messages=[{"role": "ROLE_USER", "content": f"river n{it}"} for it in range(1001)])
    hits = [len(call("Search", query="river", limit=limit)["hits"]) for limit in [0, 1000, 1001]]
    assert hits[0] == 10 < hits[1] == hits[2] <= 1000


def test_a_neighbourhood_has_200_entities_at_most(call: Call) -> None:
    for number in range(1, 201):
        relate(call, 0, number)
        if number >= 198:
            assert len(call("GetNeighbourhood", name="firm0")["entities"]) == min(number + 1, 200)


def test_a_neighbourhood_has_1000_relations_at_most(call: Call) -> None:
    for count, pair in zip(range(1, 1002), combinations(range(46), 2), strict=False):
        relate(call, *pair)
        if count >= 999:
            assert len(call("GetNeighbourhood", name="firm0")["relations"]) == min(count, 1000)


def test_an_occurrence_quotes_400_bytes_at_most(call: Call) -> None:
    call("PutEntity", entity={"name": "Borealis"})
    at_limit, over = (f"I met Borealis {'by the mill ' * 40}"[: size - 2] + "s." for size in [400, 401])
    call("AppendMessages", messages=said(at_limit) + said(over))
    texts = [it["text"] for it in call("GetTimeline", name="Borealis")["occurrences"] if "mill" in it.get("text", "")]
    assert len(texts) == 2 and at_limit in texts and max(len(it.encode()) for it in texts) == 400


def test_a_fact_counts_20_statements_at_most(call: Call) -> None:
    for count in range(1, 22):
        call("AppendMessages", messages=said("I live in Oslo."))
        assert [it["statement_count"] for it in call("ListFacts")["facts"]] == [min(count, 20)]


def test_a_message_over_3_mib_is_listed_without_its_content(call: Call) -> None:
    for session, size in [("within", 3 * MIB - 1000), ("over", 3 * MIB + 1)]:
        call("AppendMessages", session=session, messages=[{"role": "ROLE_SYSTEM", "content": "a" * size}])
        page = call("ListMessages", session=session)
        assert ("content" in page["messages"][0], "oversized" in page) == (size < 3 * MIB, size > 3 * MIB)


def test_an_original_comes_in_pages_of_1_mib_at_most(call: Call) -> None:
    for size in [MIB, MIB + 1]:
        output = log(30_000)[:size]
        page = call("Expand", handle=call("Condense", content=output)["handle"])
        assert len(page["content"]) <= MIB and ("next_page_token" in page) == (size > MIB)


def test_an_export_comes_in_pieces_of_1_mib_at_most(memcar: Sidecar) -> None:
    scope, noise = {"user_id": "pieces", "session_id": "monday"}, random.Random(1).randbytes(MIB).hex()
    memcar.call("AppendMessages", scope=scope, messages=[{"role": "ROLE_SYSTEM", "content": noise}])
    with channel_to(memcar.address) as channel:
        pieces = over_grpc(channel, "ExportMemory", {"scope": scope}, {}).answers
    sizes = [len(base64.b64decode(piece["data"])) for piece in pieces]
    assert max(sizes) <= MIB < sum(sizes) / 2
