"""The memcar binary as a child process. MEMCAR_BIN names it; the default is the debug build."""

import http.client
import json
import os
import subprocess
import threading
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


class Sidecar:
    """Serves on `address` (host:port), which stays the same across restarts. A context manager."""

    def __init__(self, data_dir: str | Path, *flags: str) -> None:
        self.flags = ["--admin-listen", "127.0.0.1:0", "--data-dir", str(data_dir), "--embedder", "none", *flags]
        self.address = "127.0.0.1:0"
        self.start()

    def start(self) -> None:
        command = [BINARY, "serve", "--listen", self.address, *self.flags]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        self.log: list[str] = []
        assert self.process.stderr
        for line in self.process.stderr:
            self.log.append(line)
            if '"serving"' in line:
                event = json.loads(line)
                self.address = event.get("fields", event)["listen"]
                # A full pipe would block the server.
                threading.Thread(target=self.log.extend, args=[self.process.stderr], daemon=True).start()
                return
        raise RuntimeError(f"memcar did not start: {''.join(self.log)}")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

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
        headers = {"content-type": "application/json"}
        status, _, body = self.send("POST", f"{SERVICE}/{rpc}", json.dumps(request), headers)
        if status != 200:
            raise RpcError(status, body)
        return json.loads(body)

    def __enter__(self) -> "Sidecar":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
