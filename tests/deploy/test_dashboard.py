"""Every metric and label in the dashboard is at /metrics, once the sidecar has had some work."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from subprocess import PIPE, Popen

import pytest

from charts import ROOT, Charts
from container import Pod, said

DASHBOARD = json.loads((ROOT / "helm/memcar/dashboard.json").read_text())
TARGETS = [(panel["title"], target) for panel in DASHBOARD["panels"] for target in panel["targets"]]
# Prometheus adds these as it scrapes.
TARGET_LABELS = {"job", "instance"}
# The labels of each metric.
Served = dict[str, set[str]]


@pytest.fixture(scope="module")
def model_url() -> Iterator[str]:
    with Popen([sys.executable, ROOT / "tests/interop/mock_model.py"], stdout=PIPE, text=True) as model:
        yield model.stdout.readline().strip()
        model.kill()


@pytest.fixture(scope="module")
def served(charts: Charts, model_url: str) -> Served:
    objects = charts.render("memcar", {"memcar": {"llm": {"url": model_url, "model": "mock"}}})
    with closing(Pod(objects)) as pod, pod.running():
        scope = {"user_id": "u1", "session_id": "s"}
        for turn in range(40):
            reply = said(f"Parcel {turn} left the depot this morning, and should be with you soon.", "ROLE_ASSISTANT")
            question = said(f"Thank you. And where is parcel {turn + 1}, the one with the garden chairs?")
            pod.call("BuildPrompt", scope=scope, messages=[reply, question], max_prompt_tokens=1200)
            pod.call("WaitUntilIdle", scope=scope)
        text = pod.admin("/metrics")[1]
    served: Served = defaultdict(set)
    for name, labels in re.findall(r"^(\w+)(.*)", text, re.MULTILINE):
        served[name].update(re.findall(r'(\w+)="', labels))
    return dict(served)


def missing(expression: str, legend: str, served: Served) -> set[str]:
    selectors = re.findall(r"(\w+)\{(.*?)\}", expression)
    assert selectors, "each metric is written with a selector"
    absent = {metric for metric, _ in selectors} - served.keys()
    labels = TARGET_LABELS.union(*(served.get(metric, set()) for metric, _ in selectors))
    grouped = re.findall(r"\w+", " ".join(re.findall(r"(?:by|ignoring) \((.*?)\)", expression)))
    matched = re.findall(r"(\w+)[=!]", " ".join(matchers for _, matchers in selectors))
    return absent | ({*grouped, *matched, *re.findall(r"\{\{(\w+)\}\}", legend)} - labels)


@pytest.mark.parametrize(("title", "target"), TARGETS, ids=[title for title, _ in TARGETS])
def test_a_query_uses_only_what_is_served(served: Served, title: str, target: dict[str, str]) -> None:
    assert not missing(target["expr"], target["legendFormat"], served), title


def test_the_list_of_jobs_comes_from_a_served_metric(served: Served) -> None:
    [query] = [variable["query"] for variable in DASHBOARD["templating"]["list"] if variable["name"] == "job"]
    assert re.fullmatch(r"label_values\((\w+), job\)", query)[1] in served


def test_a_wrong_name_would_be_noticed(served: Served) -> None:
    expression = 'sum by (mood) (memcar_prompts_total{user!=""}) / memcar_prompts{}'
    assert missing(expression, "{{layer}}", served) == {"mood", "user", "memcar_prompts", "layer"}
