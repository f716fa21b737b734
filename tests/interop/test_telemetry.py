"""What an OTLP receiver and Prometheus get."""

import re
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import grpc
import pytest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from sidecar import ROOT, Sidecar, eventually, refused_start
from wire import channel_to, over_grpc, over_http, said

SCOPE = {"tenant": "quokka-tenant", "user_id": "quokka-user", "session_id": "quokka-session"}
# Long enough to be indexed in the background.
OUTPUT = "\n".join(f"quokka {number} sleeps in burrow {number % 7}" for number in range(1000))
CALLER = "00f067aa0ba902b7"
# The metrics in the table of the docs, each by its names for OTLP and for Prometheus.
DOCUMENTED = re.findall(r"^\| `([a-z_.]+)` \| `(\w+)` \|", (ROOT / "docs/telemetry.md").read_text(), re.MULTILINE)


class Received:
    def __init__(self) -> None:
        self.traces, self.metrics = ExportTraceServiceRequest(), ExportMetricsServiceRequest()
        self.keys: set[str | None] = set()

    def add(self, path: str, body: bytes, key: str | None) -> bytes:
        (self.traces if "trace" in path else self.metrics).MergeFromString(body)
        self.keys.add(key)
        return b""

    def spans(self, trace: str) -> list[Span]:
        scopes = [scope for resource in self.traces.resource_spans for scope in resource.scope_spans]
        return [span for scope in scopes for span in scope.spans if span.trace_id.hex() == trace]

    def metric_names(self) -> set[str]:
        scopes = [scope for resource in self.metrics.resource_metrics for scope in resource.scope_metrics]
        return {metric.name for scope in scopes for metric in scope.metrics}


@contextmanager
def grpc_receiver(received: Received) -> Iterator[int]:
    class Handler(grpc.GenericRpcHandler):
        def service(self, call: grpc.HandlerCallDetails) -> grpc.RpcMethodHandler:
            key = dict(call.invocation_metadata).get("x-key")
            return grpc.unary_unary_rpc_method_handler(lambda body, _: received.add(call.method, body, key))

    server = grpc.server(ThreadPoolExecutor(1), [Handler()])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield port
    finally:
        server.stop(None)


@contextmanager
def http_receiver(received: Received) -> Iterator[int]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            assert self.path in ("/v1/traces", "/v1/metrics")
            received.add(self.path, self.rfile.read(int(self.headers["content-length"])), self.headers["x-key"])
            self.send_response(200)
            self.send_header("content-length", "0")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def trace(number: int) -> str:
    return f"{number:032x}"


def under(number: int, flags: str = "01") -> dict[str, str]:
    return {"traceparent": f"00-{trace(number)}-{CALLER}-{flags}"}


def settings(port: int, protocol: str = "http/protobuf") -> dict[str, str]:
    return {
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{port}",
        "OTEL_EXPORTER_OTLP_PROTOCOL": protocol,
        "OTEL_EXPORTER_OTLP_HEADERS": "x-key=quokka-key",
        "no_proxy": "127.0.0.1",
        "NO_PROXY": "127.0.0.1",
    }


@pytest.mark.parametrize("protocol", ["grpc", "http/protobuf"])
def test_a_receiver_sees_spans_under_the_callers_trace_and_every_metric(tmp_path: Path, protocol: str) -> None:
    received, prompt = Received(), {"scope": SCOPE, "max_prompt_tokens": 1000}
    calls = [
        ("BuildPrompt", prompt | {"messages": said("My quokka is named Pip.")}, {"journal.load", "journal.commit"}),
        ("Condense", {"scope": SCOPE, "content": OUTPUT, "max_tokens": 200}, {"condense", "journal.commit"}),
        ("CompactSession", {"prompt": prompt | {"messages": said("The quokka is asleep.")}}, {"compact"}),
        ("BuildPrompt", prompt | {"messages": said("What is my quokka named?")}, {"recall"}),
        ("DeleteSession", {"scope": SCOPE}, {"journal.erase"}),
    ]
    with (grpc_receiver if protocol == "grpc" else http_receiver)(received) as port:
        env = settings(port, protocol) | {"OTEL_SERVICE_NAME": "memory", "OTEL_RESOURCE_ATTRIBUTES": "team=shop"}
        with Sidecar(tmp_path, "--log", "trace", env=env) as memcar:
            with channel_to(memcar.address) as channel:
                for number, (rpc, request, _) in enumerate(calls, 1):
                    send, to = (over_grpc, channel) if number % 2 else (over_http, memcar)
                    assert send(to, rpc, request, under(number)).code == "OK"
            over_http(memcar, "GetStatus", {}, under(98, flags="00"))
            over_http(memcar, "GetMessage", {"scope": SCOPE, "message_id": "quokka-message"}, under(99))
            eventually(lambda: "background_lag" in memcar.admin("/metrics")[1])
            scraped = memcar.admin("/metrics")[1]
            memcar.stop()

    for number, (rpc, _, expected) in enumerate(calls, 1):
        spans = received.spans(trace(number))
        [top] = [span for span in spans if span.parent_span_id.hex() == CALLER]
        assert (top.name, top.kind) == (f"memcar.v1.MemoryService/{rpc}", Span.SPAN_KIND_SERVER)
        assert expected <= {span.name for span in spans}, rpc
        assert {span.parent_span_id for span in spans if span != top} <= {span.span_id for span in spans}
    assert received.spans(trace(98)) == [], "the caller did not sample it"
    assert "NOT_FOUND" in str(received.spans(trace(99)))

    assert received.metric_names() == {name for name, _ in DOCUMENTED}
    assert set(re.findall(r"^# TYPE (\w+)", scraped, re.MULTILINE)) - {"target_info"} == {it for _, it in DOCUMENTED}
    for resource in [received.traces.resource_spans[0].resource, received.metrics.resource_metrics[0].resource]:
        attributes = {it.key: it.value.string_value for it in resource.attributes}
        assert (attributes["service.name"], attributes["team"]) == ("memory", "shop")
    assert received.keys == {"quokka-key"}
    assert "quokka" not in f"{received.traces}{received.metrics}{scraped}" and not memcar.logged("quokka")


@pytest.mark.parametrize(
    ("switch", "has_metrics"), [({"OTEL_SDK_DISABLED": "true"}, False), ({"OTEL_TRACES_EXPORTER": "none"}, True)]
)
def test_exporters_can_be_switched_off(tmp_path: Path, switch: dict[str, str], has_metrics: bool) -> None:
    received = Received()
    with http_receiver(received) as port, Sidecar(tmp_path, env=settings(port) | switch) as memcar:
        over_http(memcar, "GetStatus", {}, under(1))
        assert "GetStatus" in memcar.admin("/metrics")[1]
        memcar.stop()
    assert not received.traces.resource_spans and bool(received.metric_names()) == has_metrics


def test_an_unknown_protocol_stops_the_start(tmp_path: Path) -> None:
    with http_receiver(Received()) as port:
        assert "grpc or http/protobuf" in refused_start(tmp_path, env=settings(port, "http/json"))
