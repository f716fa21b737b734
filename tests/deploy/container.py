"""Runs a rendered sidecar as a kubelet would, with bubblewrap, on the files of the image and nothing else."""

import http.client
import json
import os
import re
import shutil
import socket
import ssl
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from charts import ROOT, Json, named, pod_of, workload
from cluster import eventually, process

# The files of Secrets and ConfigMaps, by the object's name.
Files = dict[str, dict[str, str]]


def instruction(name: str) -> str:
    """Of the Dockerfile's last stage."""
    stage = (ROOT / "Dockerfile").read_text().rpartition("\nFROM ")[2]
    [arguments] = re.findall(rf"^{name} (.*)", stage, re.MULTILINE)
    return arguments


class Pod:
    """Its volumes last until it is closed, over any number of runs."""

    def __init__(self, objects: list[Json], files: Files | None = None) -> None:
        self.spec = pod_of(workload(objects))["spec"]
        self.sidecar, self.agent = self.spec["initContainers"][0], self.spec["containers"][0]
        self.files = {it["metadata"]["name"]: it["data"] for it in objects if it["kind"] == "ConfigMap"} | (files or {})
        self.user = self.spec.get("securityContext", {}).get("runAsUser") or int(instruction("USER").split(":")[0])
        self.folder = Path(tempfile.mkdtemp())
        self.folder.chmod(0o755)
        self.log = self.folder / "log"
        for volume in self.spec["volumes"]:
            (self.folder / volume["name"]).mkdir()
            (self.folder / volume["name"]).chmod(0o777)
            source = volume.get("configMap", {}).get("name") or volume.get("secret", {}).get("secretName")
            if source:
                self.project(volume["name"], self.files[source])

    def close(self) -> None:
        shutil.rmtree(self.folder)

    def project(self, volume: str, files: dict[str, str]) -> None:
        """As the kubelet does: each file is a link through ..data, which is swapped in one step."""
        folder = self.folder / volume
        version = Path(tempfile.mkdtemp(prefix="..", dir=folder))
        version.chmod(0o755)
        for name, text in files.items():
            (version / name).write_text(text)
        (folder / "..next").symlink_to(version.name)
        (folder / "..next").replace(folder / "..data")
        for link in folder.glob("[!.]*"):
            if link.name not in files:
                link.unlink()
        for name in files:
            if not (folder / name).is_symlink():
                (folder / name).symlink_to(f"..data/{name}")

    def environment(self) -> dict[str, str]:
        variables = dict(pair.split("=") for pair in instruction("ENV").split())
        for variable in self.sidecar["env"]:
            secret = variable.get("valueFrom", {}).get("secretKeyRef")
            variables[variable["name"]] = self.files[secret["name"]][secret["key"]] if secret else variable["value"]
        return variables

    def command(self) -> list[str]:
        # A copy, because the container's user may be shut out of the folder of tools.
        command = [shutil.copy(shutil.which("bwrap"), self.folder), "--die-with-parent", "--cap-drop", "ALL"]
        command += ["--unshare-user", "--uid", str(self.user), "--gid", str(self.user)]
        command += ["--proc", "/proc", "--dev", "/dev"]
        image = Path(os.environ["IMAGE_ROOT"])
        for file in filter(Path.is_file, image.rglob("*")):
            command += ["--ro-bind", str(file), f"/{file.relative_to(image)}"]
        for mount in self.sidecar["volumeMounts"]:
            command += ["--ro-bind" if mount.get("readOnly") else "--bind", str(self.folder / mount["name"])]
            command += [mount["mountPath"]]
        if self.sidecar["securityContext"]["readOnlyRootFilesystem"]:
            command += ["--remount-ro", "/"]
        return command + json.loads(instruction("ENTRYPOINT")) + self.sidecar["args"]

    @contextmanager
    def running(self) -> Iterator[Path]:
        """From its startup probe's first pass until it is killed. Gives the process's folder in /proc."""
        # Root can really become the user. Anyone else is that user only inside the namespace.
        user = {"user": self.user, "group": self.user, "extra_groups": []} if os.geteuid() == 0 else {}
        with process(self.command(), self.log, env=self.environment(), **user) as sandbox:
            eventually(lambda: sandbox.poll() is not None or self.probe("startupProbe") == 200, self.log.read_text)
            assert sandbox.poll() is None, self.log.read_text()
            [pid] = Path(f"/proc/{sandbox.pid}/task/{sandbox.pid}/children").read_text().split()
            try:
                yield Path("/proc", pid)
            finally:
                os.kill(int(pid), 9)
                sandbox.wait()

    def admin(self, path: str, port: int | None = None) -> tuple[int, str]:
        port = port or named(self.sidecar["ports"])["memcar-admin"]["containerPort"]
        # Not 127.0.0.1, so that a listener on that address alone is missed, as it would be from outside the pod.
        return send(http.client.HTTPConnection("127.0.0.2", port, timeout=60), "GET", path)

    def probe(self, name: str) -> int:
        return self.admin(**self.sidecar[name]["httpGet"])[0]

    def connect(self) -> http.client.HTTPConnection:
        """By the agent's own variable and mounts."""
        address = named(self.agent["env"])["MEMCAR_ADDRESS"]["value"]
        if not address.startswith("unix:"):
            return http.client.HTTPConnection(address, timeout=60)
        path = Path(address.removeprefix("unix:"))
        [mount] = [mount for mount in self.agent["volumeMounts"] if Path(mount["mountPath"]) == path.parent]
        connection = http.client.HTTPConnection("localhost")
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.connect(str(self.folder / mount["name"] / path.name))
        return connection

    def connect_from_outside(self, tls: ssl.SSLContext | None) -> http.client.HTTPConnection:
        port = int(self.environment()["MEMCAR_LISTEN"].rpartition(":")[2])
        if tls:
            return http.client.HTTPSConnection("127.0.0.2", port, timeout=60, context=tls)
        return http.client.HTTPConnection("127.0.0.2", port, timeout=60)

    def call(self, name: str, token: str = "", **request: Any) -> Json:
        status, text = rpc(self.connect(), name, token, **request)
        assert status == 200, text
        return json.loads(text)


def send(connection: http.client.HTTPConnection, *request: Any) -> tuple[int, str]:
    with closing(connection):
        connection.request(*request)
        answer = connection.getresponse()
        return answer.status, answer.read().decode()


def rpc(connection: http.client.HTTPConnection, name: str, token: str = "", **request: Any) -> tuple[int, str]:
    headers = {"content-type": "application/json"} | ({"authorization": f"Bearer {token}"} if token else {})
    return send(connection, "POST", f"/memcar.v1.MemoryService/{name}", json.dumps(request), headers)


def said(text: str, role: str = "ROLE_USER") -> Json:
    return {"role": role, "content": text}


def status_of(process: Path) -> dict[str, list[str]]:
    lines = (process / "status").read_text().splitlines()
    return {name: value.split() for name, _, value in (line.partition(":") for line in lines)}
