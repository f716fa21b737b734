"""The memcar binary as a child process. MEMCAR_BIN names it; the default is the debug build."""

import http.client
import json
import os
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("MEMCAR_BIN", str(ROOT / "target/debug/memcar"))
SERVICE = "/memcar.v1.MemoryService"


class RpcError(Exception):
    def __init__(self, status: int, body: str) -> None:
        super().__init__(f"{status}: {body}")
        self.status = status
        self.body = body


def eventually(holds: Callable[[], object]) -> None:
    """Waits for something that the server does by itself. The deadline only ends a test that would hang."""
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def refused_start(data_dir: Path, *flags: str, env: dict[str, str] | None = None) -> str:
    """What a server that must not start says."""
    command = [BINARY, "serve", "--admin-listen", "127.0.0.1:0", "--data-dir", str(data_dir), "--embedder", "none"]
    environment = os.environ | {"MEMCAR_LISTEN": "127.0.0.1:0"} | (env or {})
    done = subprocess.run([*command, *flags], env=environment, capture_output=True, text=True, timeout=20)
    assert done.returncode in (1, 2), done.stderr
    return done.stderr


class Sidecar:
    """Serves on `address` (host:port), which stays the same across restarts. A context manager."""

    def __init__(self, data_dir: str | Path, *flags: str, env: dict[str, str] | None = None) -> None:
        self.env = os.environ | (env or {})
        # Sent with every `call`.
        self.headers: dict[str, str] = {}
        embedder = [] if "--embedder" in flags else ["--embedder", "none"]
        self.flags = ["--admin-listen", "127.0.0.1:0", "--data-dir", str(data_dir), *embedder, *flags]
        self.address = "127.0.0.1:0"
        self.start()

    def start(self) -> None:
        command = [BINARY, "serve", "--listen", self.address, *self.flags]
        self.process = subprocess.Popen(command, env=self.env, stderr=subprocess.PIPE, text=True)
        self.log: list[str] = []
        assert self.process.stderr
        for line in self.process.stderr:
            self.log.append(line)
            if '"serving"' in line:
                event = json.loads(line)
                self.address = event.get("fields", event)["listen"]
                self.admin_address = event.get("fields", event)["admin_listen"]
                # A full pipe would block the server.
                self.reader = threading.Thread(target=self.log.extend, args=[self.process.stderr], daemon=True)
                self.reader.start()
                return
        raise RuntimeError(f"memcar did not start: {''.join(self.log)}")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def stop(self) -> None:
        """Lets it drain, and reads its log to the end."""
        self.process.terminate()
        assert self.process.wait(60) == 0
        self.reader.join()

    def logged(self, words: str) -> int:
        return sum(words in line for line in list(self.log))

    def admin(self, path: str, method: str = "GET") -> tuple[int, str]:
        with closing(http.client.HTTPConnection(self.admin_address, timeout=60)) as connection:
            connection.request(method, path)
            answer = connection.getresponse()
            return answer.status, answer.read().decode()

    def memory_mib(self, measure: str) -> float:
        """`measure` is VmRSS for the resident memory, or VmHWM for its peak."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition(f"{measure}:")[2].split()[0]) / 1024

    def restart(self) -> None:
        self.kill()
        self.start()

    def send(self, method: str, path: str, body: str, headers: dict[str, str]) -> tuple[int, dict[str, str], str]:
        """One HTTP request, and the status, headers and body of its answer."""
        connection = http.client.HTTPConnection(self.address, timeout=60)
        try:
            connection.request(method, path, body.encode(), headers)
            answer = connection.getresponse()
            return answer.status, {key.lower(): value for key, value in answer.getheaders()}, answer.read().decode()
        finally:
            connection.close()

    def call(self, rpc: str, **request: Any) -> dict[str, Any]:
        """Calls an RPC over HTTP/JSON. Raises RpcError if it fails."""
        headers = {"content-type": "application/json"} | self.headers
        status, _, body = self.send("POST", f"{SERVICE}/{rpc}", json.dumps(request), headers)
        if status != 200:
            raise RpcError(status, body)
        return json.loads(body)

    def __enter__(self) -> "Sidecar":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
