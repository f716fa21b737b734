"""A real kube-apiserver and etcd on loopback. They admit and store objects; nothing runs a pod."""

import json
import secrets
import ssl
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from charts import Json

ETCD = "http://127.0.0.1:2379"
SERVER = "https://127.0.0.1:6443"
PATIENCE_SECONDS = 120


def eventually(condition: Callable[[], object], problem: Callable[[], str] = lambda: "") -> None:
    """Until it holds. A server that is not up yet counts as not holding."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            if condition():
                return
        except OSError:
            pass
        time.sleep(0.1)
    raise TimeoutError(problem())


@contextmanager
def process(command: list[str], log: Path, **options: object) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file, **options) as child:
        try:
            yield child
        finally:
            child.kill()


class Cluster:
    def __init__(self, folder: Path) -> None:
        self.folder, self.token = folder, secrets.token_hex(16)
        self.authority = folder / "certs/apiserver.crt"

    @contextmanager
    def running(self, kubeconfig: Path) -> Iterator["Cluster"]:
        subprocess.run(["openssl", "genrsa", "-out", "sa.key"], cwd=self.folder, check=True, capture_output=True)
        (self.folder / "tokens.csv").write_text(f"{self.token},admin,admin,system:masters\n")
        etcd = f"etcd --data-dir etcd --listen-client-urls {ETCD} --advertise-client-urls {ETCD}"
        # The ServiceAccount plugin needs a controller to make each namespace's account.
        server = f"""kube-apiserver --etcd-servers {ETCD} --bind-address 127.0.0.1 --advertise-address 127.0.0.1
            --endpoint-reconciler-type none --cert-dir certs --token-auth-file tokens.csv --authorization-mode RBAC
            --service-account-key-file sa.key --service-account-signing-key-file sa.key
            --service-account-issuer https://localhost --service-cluster-ip-range 10.96.0.0/24
            --disable-admission-plugins ServiceAccount"""
        config = {
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "clusters": [{"name": "test", "cluster": {"server": SERVER, "certificate-authority": str(self.authority)}}],
            "users": [{"name": "admin", "user": {"token": self.token}}],
        }
        kubeconfig.touch(0o600)
        kubeconfig.write_text(json.dumps(config))
        log = self.folder / "server.log"
        with ExitStack() as stack:
            stack.enter_context(process(etcd.split(), self.folder / "etcd.log", cwd=self.folder))
            stack.enter_context(process(server.split(), log, cwd=self.folder))
            eventually(lambda: self.send("/readyz")[0] == 200, log.read_text)
            yield self

    def send(self, path: str, body: Json | None = None) -> tuple[int, str]:
        headers = {"authorization": f"Bearer {self.token}", "content-type": "application/json"}
        request = urllib.request.Request(SERVER + path, body and json.dumps(body).encode(), headers)
        tls = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=self.authority))
        try:
            answer = urllib.request.build_opener(urllib.request.ProxyHandler({}), tls).open(request, timeout=60)
        except urllib.error.HTTPError as refusal:
            answer = refusal
        with answer:
            return answer.status, answer.read().decode()

    def call(self, path: str, body: Json | None = None) -> Json:
        status, text = self.send(path, body)
        assert status < 300, text
        return json.loads(text)
