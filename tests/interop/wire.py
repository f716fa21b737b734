"""Calls any RPC of the protos, over gRPC or HTTP, with requests and answers in protobuf's JSON mapping."""

import json
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from google.protobuf.descriptor import MethodDescriptor
from grpc_tools import protoc

from sidecar import ROOT, SERVICE, Sidecar

Json = dict[str, Any]
# A proxy that the environment names has no business with loopback.
OPTIONS = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]


def _methods() -> dict[str, MethodDescriptor]:
    with tempfile.NamedTemporaryFile() as out:
        includes = [f"-I{ROOT / 'proto'}", f"-I{files('grpc_tools') / '_proto'}"]
        assert protoc.main(["protoc", *includes, "--include_imports", f"-o{out.name}", "memcar/v1/service.proto"]) == 0
        pool = descriptor_pool.DescriptorPool()
        for file in descriptor_pb2.FileDescriptorSet.FromString(Path(out.name).read_bytes()).file:
            pool.Add(file)
    return dict(pool.FindServiceByName(SERVICE[1:]).methods_by_name)


METHODS = _methods()
STREAMS = {name for name, method in METHODS.items() if method.client_streaming or method.server_streaming}


class Outcome(NamedTuple):
    code: str
    # An error's message.
    message: str
    # One for each message of a stream.
    answers: list[Json]


def bearer(token: str | None) -> dict[str, str]:
    return {} if token is None else {"authorization": f"Bearer {token}"}


def channel_to(address: str, credentials: grpc.ChannelCredentials | None = None) -> grpc.Channel:
    return (
        grpc.secure_channel(address, credentials, OPTIONS) if credentials else grpc.insecure_channel(address, OPTIONS)
    )


def encoded(rpc: str, request: Json) -> bytes:
    return json_format.ParseDict(
        request, message_factory.GetMessageClass(METHODS[rpc].input_type)()
    ).SerializeToString()


def over_grpc(channel: grpc.Channel, rpc: str, request: Json, headers: dict[str, str]) -> Outcome:
    """On the wire, a unary call is a stream of one."""
    answer_type = message_factory.GetMessageClass(METHODS[rpc].output_type)
    call = channel.stream_stream(f"{SERVICE}/{rpc}", response_deserializer=answer_type.FromString)
    try:
        answers = list(call(iter([encoded(rpc, request)]), metadata=list(headers.items()), timeout=60))
    except grpc.RpcError as error:
        return Outcome(error.code().name, error.details(), [])
    return Outcome("OK", "", [json_format.MessageToDict(it, preserving_proto_field_name=True) for it in answers])


def over_http(memcar: Sidecar, rpc: str, request: Json, headers: dict[str, str]) -> Outcome:
    headers = {"content-type": "application/json"} | headers
    status, _, text = memcar.send("POST", f"{SERVICE}/{rpc}", json.dumps(request), headers)
    body = json.loads(text)
    if status == 200:
        return Outcome("OK", "", [body])
    code = body["error"]["status"]
    assert status == {"UNAUTHENTICATED": 401, "PERMISSION_DENIED": 403, "UNAVAILABLE": 503}.get(code, status)
    return Outcome(code, body["error"]["message"], [])


def said(content: str) -> list[Json]:
    return [{"role": "ROLE_USER", "content": content}]


def tokens_file(grants: dict[str, tuple[list[str], str]]) -> str:
    """Takes the tenants and the rights of each token."""
    table = '[[tokens]]\ntoken = "{}"\ntenants = {}\nrights = "{}"\n'
    return "".join(table.format(token, json.dumps(tenants), rights) for token, (tenants, rights) in grants.items())
