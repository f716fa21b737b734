"""The binary, with the rendered container's arguments, variables and mounts, on the image's files."""

import ssl
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from charts import EVERYTHING, Charts
from cluster import eventually
from container import Pod, rpc, said, status_of

USER = {"user_id": "u1"}


def tokens_file(token: str) -> dict[str, str]:
    return {"tokens.toml": f'[[tokens]]\ntoken = "{token}"\ntenants = ["*"]\nrights = "admin"\n'}


def test_the_container_is_confined_and_passes_its_probes(charts: Charts) -> None:
    with closing(Pod(charts.render("memcar", {}))) as pod, pod.running() as process:
        status = status_of(process)
        assert status["Name"] == ["memcar"]
        assert "0" not in status["Uid"] + status["Gid"]
        assert (int(status["CapEff"][0], 16), status["NoNewPrivs"]) == (0, ["1"])
        mounts = [line.split() for line in (process / "mounts").read_text().splitlines()]
        writable = {path for _, path, _, options, *_ in mounts if "rw" in options.split(",")}
        assert {path for path in writable if not path.startswith(("/dev", "/proc"))} == {"/var/lib/memcar"}
        assert [line.split()[0] for line in (process / "net/dev").read_text().splitlines()[2:]] == ["lo:"]

        assert [pod.probe(name) for name in ["startupProbe", "readinessProbe", "livenessProbe"]] == [200] * 3
        with pytest.raises(ConnectionRefusedError):
            rpc(pod.connect_from_outside(None), "GetStatus")


@pytest.mark.parametrize("chart", ["memcar", "sample"])
def test_a_new_container_recalls_by_meaning_what_the_last_was_told(charts: Charts, chart: str) -> None:
    with closing(Pod(charts.render(chart, {}))) as pod:
        with pod.running():
            for session, text in enumerate(["My puppy is ill.", "The invoice is overdue.", "Our flight lands late."]):
                pod.call("AppendMessages", scope={**USER, "session_id": str(session)}, messages=[said(text)])
        with pod.running():
            pod.call("WaitUntilIdle", scope=USER)
            assert pod.call("GetStatus")["embedder_state"] == "EMBEDDER_STATE_READY"
            assert "puppy" in str(pod.call("Search", scope=USER, query="sick dog", limit=1))
            # An erasure rewrites the store, and must find room for that inside the volume.
            pod.call("ForgetUser", scope=USER)
            pod.call("Purge")
            assert '"level":"INFO"' in pod.log.read_text()
            assert '"level":"WARN"' not in pod.log.read_text() and '"level":"ERROR"' not in pod.log.read_text()


def test_secrets_policy_and_documents_are_read_and_follow_their_mounts(charts: Charts, tmp_path: Path) -> None:
    make = """openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out certificate -subj /CN=memcar
        -addext subjectAltName=IP:127.0.0.2 -addext basicConstraints=CA:FALSE"""
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    old, new = "the-token-before-rotation", "the-token-after-rotation"
    files = {
        "tokens": tokens_file(old),
        "tls": {"tls.key": key.read_text(), "tls.crt": certificate.read_text(), "ca.crt": certificate.read_text()},
        "llm": {"api-key": "unused"},
        "handbook": {"refunds.md": "# Refunds\n\nA refund takes eleven days."},
    }
    with closing(Pod(charts.render("memcar", EVERYTHING), files)) as pod, pod.running():
        tls = ssl.create_default_context(cafile=certificate)
        with pytest.raises(OSError):
            rpc(pod.connect_from_outside(tls), "GetStatus", old)
        tls.load_cert_chain(certificate, key)
        assert rpc(pod.connect_from_outside(tls), "GetStatus", old)[0] == 200
        assert rpc(pod.connect_from_outside(tls), "GetStatus")[0] == 401
        pod.project("memcar-tokens", tokens_file(new))
        eventually(lambda: rpc(pod.connect(), "GetStatus", old)[0] == 401)

        def prompt(policy: str) -> str:
            turn = {"scope": {**USER, "session_id": "s"}, "messages": [said("How long does a refund take?")]}
            return rpc(pod.connect(), "BuildPrompt", new, **turn, max_prompt_tokens=4000, preview=True, policy=policy)[
                1
            ]

        eventually(lambda: "eleven days" in prompt("support"), lambda: prompt("support"))
        assert '"error"' in prompt("sales")
        pod.project("memcar-policy", {"policy.toml": "[policies.sales]\n"})
        pod.project("memcar-documents", {"returns.md": "# Refunds\n\nA refund takes twelve days."})
        eventually(lambda: "twelve days" in prompt("sales"), lambda: prompt("sales"))
        eventually(lambda: "eleven days" not in prompt("sales"))
