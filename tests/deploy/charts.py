"""Helm, on a copy of the charts."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[2]
Json = dict[str, Any]

REQUIRED: Json = {
    "memcar": {"agent": {"image": "my-agent:1.0"}, "memcar": {"image": {"repository": "memcar"}}},
    "sample": {},
}
POSTGRES: Json = {"store": {"mode": "postgres", "postgresUrl": {"secret": "database"}}}
# All that needs no custom resource.
EVERYTHING: Json = {
    "dashboard": {"enabled": True},
    "agent": {"port": 8080, "args": ["--chat"], "env": [{"name": "GREETING", "value": "hello"}]},
    "memcar": {
        "api": {
            "socket": True,
            "expose": True,
            "tokens": {"secret": "tokens"},
            "tls": {"secret": "tls", "verifyClients": True},
        },
        "policy": {"toml": '[policies.support]\npreset = "small"\n'},
        "documents": {"volume": {"configMap": {"name": "handbook"}}},
        "llm": {"url": "http://127.0.0.1:8080", "model": "small", "apiKey": {"secret": "llm"}},
        "env": [{"name": "MEMCAR_TIME_ZONE", "value": "Asia/Shanghai"}],
        "networkPolicy": {
            "enabled": True,
            "metricsFrom": [{"namespaceSelector": {"matchLabels": {"team": "monitoring"}}}],
            "ingress": [{"ports": [{"port": 8080}]}],
        },
    },
}


class HelmError(Exception):
    pass


class Charts:
    def __init__(self, folder: Path) -> None:
        self.folder = shutil.copytree(ROOT / "helm", folder / "helm")
        self.kubeconfig = folder / "kubeconfig"
        # Nothing of the user's own Helm or cluster is touched.
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder), "KUBECONFIG": str(self.kubeconfig)}
        for chart in REQUIRED:
            self.helm("dependency", "update", chart)

    def helm(self, *arguments: str, stdin: str = "") -> str:
        command = ["helm", *arguments]
        done = subprocess.run(command, cwd=self.folder, env=self.env, input=stdin, capture_output=True, text=True)
        if done.returncode:
            raise HelmError(done.stdout + done.stderr)
        return done.stdout

    def run(self, command: str, chart: str, values: Json) -> str:
        required = self.folder / "required.json"
        required.write_text(json.dumps(REQUIRED[chart]))
        return self.helm(*command.split(), chart, "-f", str(required), "-f", "-", stdin=json.dumps(values))

    def render(self, chart: str, values: Json) -> list[Json]:
        return [item for item in yaml.safe_load_all(self.run("template chat", chart, values)) if item]


def only(objects: list[Json], *kinds: str) -> Json:
    [found] = [item for item in objects if item["kind"] in kinds]
    return found


def workload(objects: list[Json]) -> Json:
    return only(objects, "StatefulSet", "Deployment")


def pod_of(workload: Json) -> Json:
    """The pod that the workload's controller would make first."""
    name, template = workload["metadata"]["name"] + "-0", workload["spec"]["template"]
    claims = [claim["metadata"]["name"] for claim in workload["spec"].get("volumeClaimTemplates", [])]
    volumes = [{"name": claim, "persistentVolumeClaim": {"claimName": f"{claim}-{name}"}} for claim in claims]
    spec = {**template["spec"], "volumes": template["spec"]["volumes"] + volumes}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {**template["metadata"], "name": name}, "spec": spec}


def named(items: list[Json]) -> dict[str, Json]:
    return {item["name"]: item for item in items}
