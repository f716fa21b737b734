"""How replicas get on with their database: its tables, passwords, TLS, a pooler, and its absence."""

import os
import shutil
import socket
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from agent_runs import said, say
from postgres import Postgres, Replicas, sql
from sidecar import RpcError, Sidecar, eventually, refused_start

SCOPE = {"user_id": "ada", "session_id": "first"}
PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")


def problem(pod: Sidecar) -> str:
    return pod.call("GetStatus").get("store_problem", "")


def assert_unavailable_but_alive(pod: Sidecar) -> None:
    for request in (lambda: said(pod, SCOPE), lambda: say(pod, SCOPE, "Lost.")):
        with pytest.raises(RpcError, match="STORE_UNAVAILABLE") as failure:
            request()
        assert failure.value.status == 503
    assert problem(pod)
    assert pod.admin("/livez")[0] == 200


def certify(directory: Path, name: str, *options: str | Path) -> Path:
    certificate = directory / f"{name}.pem"
    command = ["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    files = ["-keyout", certificate.with_suffix(".key"), "-out", certificate]
    subprocess.run([*command, "-subj", f"/CN={name}", *files, *options], check=True, capture_output=True)
    return certificate


@pytest.fixture(scope="module")
def guarded(tmp_path_factory: pytest.TempPathFactory) -> Iterator[tuple[str, Path]]:
    """The URL of a server that wants TLS and a password, and the authority of its certificate."""
    directory = tmp_path_factory.mktemp("tls")
    authority = certify(directory, "authority")
    signed = ["-CA", authority, "-CAkey", authority.with_suffix(".key")]
    uses = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    certificate = certify(directory, "server", *signed, *uses)
    with Postgres() as server:
        sql(server.url, "CREATE ROLE memcar LOGIN PASSWORD 'periwinkle'")
        sql(server.url, "CREATE DATABASE memcar OWNER memcar")
        sql(server.url, "ALTER SYSTEM SET ssl = on")
        server.write("server.crt", certificate.read_text())
        server.write("server.key", certificate.with_suffix(".key").read_text())
        server.write("pg_hba.conf", "hostssl all all 127.0.0.1/32 scram-sha-256\n")
        server.restart()
        yield f"postgres://memcar:periwinkle@127.0.0.1:{server.port}/memcar?sslmode=verify-full", authority


@pytest.fixture
def pooled_url(postgres: Postgres, replicas: Replicas) -> Iterator[str]:
    """Through PgBouncer in transaction mode, with fewer connections than the replicas open."""
    if not PGBOUNCER:
        pytest.skip("pgbouncer is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = f"""[databases]
* = host=127.0.0.1 port={postgres.port} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 2
server_round_robin = 1
"""
    command = [PGBOUNCER, postgres.write("pgbouncer.ini", settings)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **postgres.as_owner) as pooler:
        assert pooler.stderr and any("process up" in line for line in pooler.stderr)
        yield replicas.url.replace(f":{postgres.port}/", f":{port}/")
        pooler.kill()


def test_ten_replicas_start_at_once_on_an_empty_database(replicas: Replicas) -> None:
    for number, pod in enumerate(pods := replicas.several(10)):
        assert not pod.logged("is away")
        pod.call("UpdateSessionState", scope=SCOPE, slots={f"pod{number}": {"value": "up"}})
    assert len(pods[0].call("GetSessionState", scope=SCOPE)["slots"]) == 10
    assert replicas.count("memcar_schema") == 1


def test_tables_of_a_newer_memcar_stop_the_start(replicas: Replicas, tmp_path: Path) -> None:
    replicas.one()
    sql(replicas.url, "UPDATE memcar_schema SET version = version + 1")
    assert "upgrade memcar" in refused_start(tmp_path, "--postgres-url", replicas.url)


def test_tls_with_a_private_authority(guarded: tuple[str, Path], replicas: Replicas) -> None:
    url, authority = guarded
    pod = replicas.one("--postgres-ca", str(authority), url=url)
    say(pod, SCOPE, "Hello.")
    assert said(pod, SCOPE) == ["Hello."]
    pod.stop()
    assert not pod.logged("periwinkle")


def test_a_certificate_of_another_authority_or_host_is_not_trusted(
    guarded: tuple[str, Path], replicas: Replicas, tmp_path: Path
) -> None:
    url, authority = guarded
    misnamed = url.replace("127.0.0.1", "localhost")
    for address, trusted in [(url, certify(tmp_path, "stranger")), (misnamed, authority)]:
        pod = replicas.one("--postgres-ca", str(trusted), url=address)
        assert_unavailable_but_alive(pod)
        assert "certificate" in problem(pod)
        assert "periwinkle" not in problem(pod) and not pod.logged("periwinkle")


def test_a_wrong_password_stops_the_start_and_is_not_shown(guarded: tuple[str, Path], tmp_path: Path) -> None:
    url, authority = guarded
    flags = ["--postgres-url", url.replace("periwinkle", "marigold"), "--postgres-ca", str(authority)]
    output = refused_start(tmp_path, *flags)
    assert "password authentication failed" in output and "marigold" not in output


@pytest.mark.parametrize(
    "url",
    [
        "postgresql+psycopg://memcar:marigold@127.0.0.1/memcar?sslmode=require",
        "postgres://memcar:marigold@127.0.0.1:port/memcar",
        "postgres://memcar:a@b?marigold=@127.0.0.1/memcar",
    ],
)
def test_a_malformed_url_stops_the_start_and_is_not_shown(url: str, tmp_path: Path) -> None:
    output = refused_start(tmp_path, "--postgres-url", url)
    assert "--postgres-url" in output and "marigold" not in output


def test_replicas_work_behind_pgbouncer(replicas: Replicas, pooled_url: str) -> None:
    pods = replicas.several(3, url=pooled_url)
    # Every third is a blob, which like an erasure takes a transaction of several statements.
    texts = [f"Note {number}." + "." * (17_000 if number % 3 == 0 else 0) for number in range(24)]
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda number: say(pods[number // 2 % 3], SCOPE, texts[number]), range(len(texts))))
    pods[0].call("DeleteMessages", scope=SCOPE, message_ids=answers[0]["message_ids"])
    assert sorted(said(pods[1], SCOPE)) == sorted(texts[1:])
    assert not any(pod.logged("is away") for pod in pods)


@pytest.mark.parametrize("absence", ["stopped", "frozen"])
def test_service_resumes_when_the_database_is_back(postgres: Postgres, replicas: Replicas, absence: str) -> None:
    pod = replicas.one()
    say(pod, SCOPE, "Before.")
    with getattr(postgres, absence)():
        assert_unavailable_but_alive(pod)
    eventually(lambda: not problem(pod))
    say(pod, SCOPE, "After.")
    assert said(pod, SCOPE) == ["Before.", "After."]


def test_a_replica_that_starts_first_waits_for_the_database(postgres: Postgres, replicas: Replicas) -> None:
    with postgres.stopped():
        assert_unavailable_but_alive(pod := replicas.one())
    eventually(lambda: not problem(pod))
    say(pod, SCOPE, "Hello.")
    assert said(pod, SCOPE) == ["Hello."]


def test_replicas_follow_a_database_that_has_gone_back_in_time(postgres: Postgres, replicas: Replicas) -> None:
    """As after a failover to a standby that lagged. The idle replica has no request fail to tell it so."""
    idle = replicas.one()
    say(idle, SCOPE, "Kept.")
    [(revision,)] = sql(replicas.url, "SELECT revision FROM memcar_journals")
    say(idle, SCOPE, "Lost.")
    sql(replicas.url, "DELETE FROM memcar_records WHERE revision > %s", revision)
    sql(replicas.url, "UPDATE memcar_journals SET revision = %s", revision)
    postgres.restart()
    busy = replicas.one()
    for text in ("New.", "Newer."):
        say(busy, SCOPE, text)
    assert said(idle, SCOPE) == ["Kept.", "New.", "Newer."]
