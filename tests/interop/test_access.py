"""Who may call each RPC, and what one scope can learn of another."""

import base64
import json
import os
import socket
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import grpc
import pytest

from sidecar import BINARY, SERVICE, Sidecar, eventually, refused_start
from wire import METHODS, STREAMS, Json, Outcome, bearer, channel_to, over_grpc, over_http, said, tokens_file

RIGHTS = ["read", "write", "admin"]
# These touch no tenant, so no token is the wrong tenant's.
OF_NO_TENANT = {"CountTokens", "GetToolDefinitions", "GetStatus"}
OF_EVERY_TENANT = {"Purge"}
ADMIN = {"ListUsers", "ExportMemory", "ImportMemory", "Purge"}
READ = {"DecideMode", "CountTokens", "ExplainPrompt", "Search", "Expand", "CallTool", "FindPath", "WaitUntilIdle"}
OUTPUT = "\n".join(f"parcel {number} waits at depot {number % 7}" for number in range(400))
ANN = {"tenant": "shop", "user_id": "ann", "session_id": "monday"}
# Left to itself, the client sends the socket's path, which is no valid authority.
AUTHORITY = ("grpc.default_authority", "localhost")

# Takes an RPC, its request and a token.
Call = Callable[[str, Json, str | None], Outcome]


def token(tenant: str, rights: str) -> str:
    return f"secret-of-{tenant}-to-{rights}"


ROOT_TOKEN = token("*", "admin")
GRANTS = {token(tenant, rights): ([tenant], rights) for tenant in ["shop", "bank", "", "*"] for rights in RIGHTS}


def needed(rpc: str) -> str:
    """An RPC that is not known here to read is taken to write."""
    return "admin" if rpc in ADMIN else "read" if rpc in READ or rpc.startswith(("List", "Get")) else "write"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Sidecar]:
    folder = tmp_path_factory.mktemp("access")
    (folder / "tokens.toml").write_text(tokens_file(GRANTS))
    flags = ["--tokens", str(folder / "tokens.toml"), "--socket", str(folder / "s"), "--log", "trace"]
    with Sidecar(folder / "data", *flags) as memcar:
        memcar.headers = bearer(ROOT_TOKEN)
        yield memcar


@pytest.fixture(scope="module")
def by(guarded: Sidecar) -> Iterator[dict[str, Call]]:
    def caller(send: Callable[[str, Json, dict[str, str]], Outcome]) -> Call:
        return lambda rpc, request, token: send(rpc, request, bearer(token))

    path = guarded.flags[guarded.flags.index("--socket") + 1]
    with channel_to(guarded.address) as tcp, grpc.insecure_channel(f"unix:{path}", [AUTHORITY]) as unix:
        ways = {
            "grpc": partial(over_grpc, tcp),
            "socket": partial(over_grpc, unix),
            "http": partial(over_http, guarded),
        }
        yield {way: caller(send) for way, send in ways.items()}


def export(by: dict[str, Call], **extent: object) -> str:
    outcome = by["grpc"]("ExportMemory", extent, ROOT_TOKEN)
    assert outcome.code == "OK"
    return base64.b64encode(b"".join(base64.b64decode(piece["data"]) for piece in outcome.answers)).decode()


@pytest.fixture(scope="module")
def handle(guarded: Sidecar) -> str:
    """Gives Ann a memory with something of each kind, and returns the handle of her tool's output."""
    for text in ["My name is Ann. I live in Lisbon.", "My sister Carla works at Acme Corp.", "I hate zucchini."]:
        guarded.call("BuildPrompt", scope=ANN, messages=[said(text)[0] | {"id": text[:7]}], max_prompt_tokens=2000)
    documents = [{"id": "returns", "content": "A kettle may be returned within thirty days."}]
    guarded.call("PutDocuments", scope=ANN, collection={"name": "help"}, documents=documents)
    guarded.call("PutRelation", scope=ANN, relation={"from": "Carla", "label": "visits", "to": "Lisbon"})
    handle = guarded.call("Condense", scope=ANN, content=OUTPUT, max_tokens=200)["handle"]
    guarded.call("WaitUntilIdle", scope=ANN)
    return handle


def request_in(scope: Json, rpc: str) -> Json:
    fields = METHODS[rpc].input_type.fields_by_name
    if "prompt" in fields:
        return {"prompt": {"scope": scope, "messages": said("Where do I live?"), "max_prompt_tokens": 2000}}
    assert ("scope" in fields) != (rpc in OF_NO_TENANT | OF_EVERY_TENANT), "say how this RPC names its tenant"
    return {"scope": scope} if "scope" in fields else {}


@pytest.mark.parametrize(
    ("rpc", "way"),
    [(rpc, way) for rpc in METHODS for way in ["grpc", "socket", "http"] if way != "http" or rpc not in STREAMS],
)
def test_an_rpc_takes_only_a_token_with_its_tenant_and_its_right(
    by: dict[str, Call], handle: str, rpc: str, way: str
) -> None:
    request = request_in(ANN | {"user_id": f"{rpc}-{way}"}, rpc)
    if rpc == "ImportMemory":
        request["data"] = export(by, scope=ANN)
    call, least = partial(by[way], rpc, request), RIGHTS.index(needed(rpc))
    own = "*" if rpc in OF_EVERY_TENANT else "shop"

    for unknown in [None, "", "a-token-that-nobody-has", ROOT_TOKEN[:-1]]:
        assert call(unknown).code == "UNAUTHENTICATED"
    for other in {"shop", "bank", ""} - {own}:
        outcome = call(token(other, "admin"))
        if rpc in OF_NO_TENANT:
            assert outcome.code == "OK"
        else:
            assert outcome.code == "PERMISSION_DENIED" and "not bound" in outcome.message
    for rights in RIGHTS[:least]:
        outcome = call(token(own, rights))
        assert outcome.code == "PERMISSION_DENIED" and f"needs {needed(rpc)} rights" in outcome.message
    # The request holds little but a scope, so the RPC itself may find fault with it.
    for rights in RIGHTS[least:]:
        assert call(token(own, rights)).code in {"OK", "INVALID_ARGUMENT", "NOT_FOUND", "FAILED_PRECONDITION"}


def test_a_request_with_no_tenant_is_the_default_tenants(by: dict[str, Call]) -> None:
    call = partial(by["http"], "ListSessions", {"scope": {"user_id": "ann"}})
    assert [call(token(it, "read")).code for it in ["", "*", "shop"]] == ["OK", "OK", "PERMISSION_DENIED"]


def test_an_export_or_an_import_reaches_no_further_than_the_token(by: dict[str, Call], handle: str) -> None:
    call, shop, bank = by["grpc"], token("shop", "admin"), token("bank", "admin")
    assert call("ExportMemory", {"tenant": "shop"}, shop).code == "OK"
    assert call("ExportMemory", {"tenant": "shop"}, bank).code == "PERMISSION_DENIED"
    assert call("ExportMemory", {"all": True}, shop).code == "PERMISSION_DENIED"
    # With no scope, only the data says whose it is.
    assert call("ImportMemory", {"data": export(by, scope=ANN)}, bank).code == "PERMISSION_DENIED"
    assert call("ImportMemory", {"data": export(by, scope=ANN)}, shop).code == "OK"


def test_a_read_token_changes_nothing(guarded: Sidecar, by: dict[str, Call], handle: str) -> None:
    details = {
        "GetMessage": {"message_id": "My name"},
        "Search": {"query": "Lisbon kettle", "collections": ["help"]},
        "Expand": {"handle": handle},
        "GetNeighbourhood": {"name": "Carla"},
        "GetTimeline": {"name": "Carla"},
        "FindPath": {"from": "Carla", "to": "Lisbon"},
        "ListDocuments": {"collection": {"name": "help"}},
    }
    tools = [tool["name"] for tool in guarded.call("GetToolDefinitions")["tools"]]
    arguments = json.dumps({"handle": handle, "query": "Lisbon"})
    requests = [(rpc, details.get(rpc, {})) for rpc in METHODS if needed(rpc) == "read" and rpc != "CallTool"]
    requests += [("CallTool", {"name": name, "arguments": arguments}) for name in tools]
    before = export(by, all=True)
    for rpc, detail in requests:
        outcome = by["grpc"](rpc, request_in(ANN, rpc) | detail, token("shop", "read"))
        assert outcome.code == "OK" and not outcome.answers[0].get("is_error"), (rpc, outcome)
        for stranger in [ANN | {"user_id": "newcomer"}, ANN | {"session_id": "new"}]:
            by["grpc"](rpc, request_in(stranger, rpc) | detail, token("shop", "read"))
    guarded.call("WaitUntilIdle", scope=ANN)
    assert export(by, all=True) == before


@pytest.mark.parametrize("stranger", [ANN | {"user_id": "bob"}, ANN | {"tenant": "bank"}])
def test_handles_and_page_tokens_are_useless_in_another_scope(
    guarded: Sidecar, by: dict[str, Call], handle: str, stranger: Json
) -> None:
    page = guarded.call("Expand", scope=ANN, handle=handle, max_tokens=200)
    for page_token in ["", page["next_page_token"]]:
        request = {"scope": stranger, "handle": handle, "page_token": page_token}
        assert by["grpc"]("Expand", request, ROOT_TOKEN).code == "NOT_FOUND"
    for tool in guarded.call("GetToolDefinitions")["tools"]:
        call = partial(guarded.call, "CallTool", name=tool["name"], arguments=json.dumps({"handle": handle}))
        assert "parcel" not in call(scope=stranger)["content"]
    for rpc in ["ListMessages", "ListPrompts", "ListFacts", "ListEntities"]:
        page_token = guarded.call(rpc, scope=ANN, page_size=1)["next_page_token"]
        assert guarded.call(rpc, scope=ANN, page_token=page_token) != {}
        assert guarded.call(rpc, scope=stranger, page_token=page_token) == {}


def pages(memcar: Sidecar, rpc: str, field: str, **request: object) -> list[list[object]]:
    answers = [memcar.call(rpc, **request)]
    while page_token := answers[-1].get("next_page_token"):
        answers.append(memcar.call(rpc, page_token=page_token, **request))
    return [answer.get(field, []) for answer in answers]


def test_users_come_in_pages_and_only_from_their_tenant(guarded: Sidecar) -> None:
    users = ["a", "ab", "b", "zed", "王芳", "a b"]
    for tenant, names in {"inn": users, "in": ["early"], "inns": ["late"]}.items():
        for name in names:
            guarded.call("AppendMessages", scope=ANN | {"tenant": tenant, "user_id": name}, messages=said("Hello."))
    inn, documents = {"tenant": "inn"}, [{"id": "menu", "content": "Soup."}]
    guarded.call("PutDocuments", scope=inn, collection={"name": "help", "shared": True}, documents=documents)
    for size, lengths in [(0, [6]), (3, [3, 3]), (4, [4, 2])]:
        listed = pages(guarded, "ListUsers", "user_ids", scope=inn, page_size=size)
        assert [len(page) for page in listed] == lengths and sorted(sum(listed, [])) == sorted(users)
    page_token = guarded.call("ListUsers", scope=inn, page_size=1)["next_page_token"]
    assert guarded.call("ListUsers", scope={"tenant": "in"}, page_token=page_token) in [{}, {"user_ids": ["early"]}]


def test_of_a_forgotten_user_only_the_id_stays(guarded: Sidecar) -> None:
    scope = {"tenant": "spa", "user_id": "zed"}
    guarded.call("AppendMessages", scope=ANN | scope, messages=said("Hello."))
    guarded.call("ForgetUser", scope=scope)
    assert guarded.call("ListUsers", scope=scope) == {"user_ids": ["zed"]}
    assert guarded.call("ListSessions", scope=scope) == {}


def test_prompts_come_in_pages_across_epochs(guarded: Sidecar) -> None:
    scope = ANN | {"user_id": "pager"}
    turn = partial(guarded.call, "BuildPrompt", scope=scope, max_prompt_tokens=2000)
    built = [turn(system=f"Be brief, take {number // 3}.", messages=said(f"Turn {number}.")) for number in range(6)]
    turn(messages=said("Only a preview."), preview=True)
    [whole] = pages(guarded, "ListPrompts", "prompts", scope=scope)
    assert [(it["epoch"], it["token_count"]) for it in whole] == [(it["epoch"], it["token_count"]) for it in built]
    assert pages(guarded, "ListPrompts", "prompts", scope=scope, page_size=2) == [whole[:2], whole[2:4], whole[4:]]


def test_the_admin_port_and_the_log_show_no_user_data_and_no_token(
    guarded: Sidecar, by: dict[str, Call], handle: str
) -> None:
    scope = {"tenant": "quokka-tenant", "user_id": "quokka-user", "session_id": "quokka-session"}
    request = {"scope": scope, "messages": said("I keep a quokka."), "max_prompt_tokens": 500, "model": "quokka-1"}
    for call in by.values():
        for sent in [ROOT_TOKEN, token("bank", "read"), "secret-of-nobody-at-all"]:
            call("BuildPrompt", request, sent)
    guarded.send("POST", f"{SERVICE}/Search", '{"quokka": 1}', guarded.headers | {"content-type": "application/json"})
    assert [guarded.admin(path)[0] for path in ["/livez", "/readyz", "/metrics", "/"]] == [200, 200, 200, 404]
    assert guarded.admin(f"{SERVICE}/GetStatus", "POST")[0] == 404
    metrics = guarded.admin("/metrics")[1]
    assert "BuildPrompt" in metrics and "UNAUTHENTICATED" in metrics
    for private in ["quokka", "secret-of", "Lisbon", "parcel", handle]:
        assert private not in metrics and not guarded.logged(private)


def test_health_and_the_inspectors_files_need_no_token(guarded: Sidecar) -> None:
    assert guarded.send("GET", "/", "", {})[0] == 200
    assert guarded.send("POST", "/grpc.health.v1.Health/Check", "{}", {"content-type": "application/json"})[0] == 200


def test_the_command_line_sends_its_token(guarded: Sidecar, handle: str) -> None:
    command = [BINARY, "search", "Lisbon", "--address", guarded.address, "--tenant", "shop", "--user", "ann"]
    run = partial(subprocess.run, capture_output=True, text=True, timeout=60)
    assert "I live in Lisbon" in run(command, env=os.environ | {"MEMCAR_TOKEN": token("shop", "read")}).stdout
    assert "not bound" in run([*command, "--token", token("bank", "read")]).stderr
    assert "Unauthenticated" in run(command).stderr


def test_tokens_are_reloaded_and_a_bad_file_keeps_the_last_good_one(tmp_path: Path) -> None:
    old, new, file = "the-token-of-last-year", "the-token-of-this-year", tmp_path / "tokens.toml"
    file.write_text(tokens_file({old: ([""], "read")}))
    with Sidecar(tmp_path / "data", "--tokens", str(file)) as memcar, channel_to(memcar.address) as channel:

        def status(token: str) -> Outcome:
            return over_grpc(channel, "GetStatus", {}, bearer(token))

        assert (status(old).code, status(new).code) == ("OK", "UNAUTHENTICATED")
        file.write_text(f'[[tokens]]\ntoken = "{new}"\ntenants = [""]\nrights = "{new}"')
        eventually(lambda: "line 4" in status(old).answers[0].get("tokens_problem", ""))
        assert status(new).code == "UNAUTHENTICATED" and new not in str(status(old))

        file.write_text(tokens_file({new: ([""], "read")}))
        eventually(lambda: status(new).code == "OK")
        assert status(old).code == "UNAUTHENTICATED" and "tokens_problem" not in status(new).answers[0]

        file.write_text("# Nobody may call.\n")
        eventually(lambda: status(new).code == "UNAUTHENTICATED")
        assert not memcar.logged("the-token-of")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (tokens_file({"hush": ([""], "read")}), "16 or more"),
        (tokens_file({"hush-hush-hush-hush": ([""], "read")}) * 2, "listed twice"),
        (tokens_file({"hush-hush-hush-hush": ([""], "all")}), "read, write or admin"),
        ("hush-hush-hush-hush", "line 1"),
    ],
)
def test_a_bad_tokens_file_stops_the_start_and_is_not_quoted(tmp_path: Path, text: str, problem: str) -> None:
    (tmp_path / "tokens.toml").write_text(text)
    error = refused_start(tmp_path / "data", "--tokens", str(tmp_path / "tokens.toml"))
    assert problem in error and "hush-" not in error and '"hush' not in error


def test_it_does_not_listen_beyond_loopback_without_authentication(tmp_path: Path) -> None:
    (tmp_path / "tokens.toml").write_text(tokens_file(GRANTS))
    # The port is taken, so nothing can be exposed, and a server that tries to bind says so.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        start = partial(refused_start, tmp_path / "data", "--listen", f"0.0.0.0:{taken.getsockname()[1]}")
        assert "give --tokens or --tls-client-ca" in start()
        assert not (tmp_path / "data").exists()
        assert "cannot listen" in start("--tokens", str(tmp_path / "tokens.toml"))
