"""The service's methods, read from its descriptor, and the channel settings that make calling them safe."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from google.protobuf.message_factory import GetMessageClass

from memcar.v1.service_pb2 import DESCRIPTOR

from ._plain import Json

_SERVICE = DESCRIPTOR.services_by_name["MemoryService"]
# gRPC resends the same bytes, request id included, so a write that is retried happens once.
_RETRIES = {
    "maxAttempts": 5,
    "initialBackoff": "0.05s",
    "maxBackoff": "1s",
    "backoffMultiplier": 3,
    "retryableStatusCodes": ["UNAVAILABLE", "ABORTED"],
}
_METHODS = {"name": [{"service": _SERVICE.full_name}], "waitForReady": True, "retryPolicy": _RETRIES}
_LARGEST_REQUEST = 32 << 20

CHANNEL_OPTIONS = [
    ("grpc.service_config", json.dumps({"methodConfig": [_METHODS]})),
    ("grpc.per_rpc_retry_buffer_size", _LARGEST_REQUEST + (1 << 20)),
    ("grpc.max_receive_message_length", -1),
    # A sidecar is back within moments, and gRPC's own pauses grow to minutes.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
]


class Rpc:
    def __init__(self, method: Any) -> None:
        self.path = f"/{_SERVICE.full_name}/{method.name}"
        self.takes_stream: bool = method.client_streaming
        self.gives_stream: bool = method.server_streaming
        self._request: Any = GetMessageClass(method.input_type)
        self._response: Any = GetMessageClass(method.output_type)
        self._takes_id = "request_id" in method.input_type.fields_by_name

    def on(self, channel: Any) -> Any:
        kind = "_".join("stream" if streams else "unary" for streams in (self.takes_stream, self.gives_stream))
        serialize, parse = self._request.SerializeToString, self._response.FromString
        return getattr(channel, kind)(self.path, serialize, parse, _registered_method=True)

    def request(self, pieces: Iterable[Json], fields: Json) -> Any:
        if self.takes_stream:
            return self._stream(pieces, fields)
        if pieces:
            raise TypeError(f"{self.path} takes its fields as keyword arguments")
        request = self._request(**fields)
        if self._takes_id and not request.request_id:
            request.request_id = os.urandom(16).hex()
        return request

    def _stream(self, pieces: Iterable[Json], first: Json) -> Iterator[Any]:
        if first:
            yield self._request(**first)
        for piece in pieces:
            yield self._request(**piece)


RPCS = {re.sub("(?<=.)(?=[A-Z])", "_", method.name).lower(): Rpc(method) for method in _SERVICE.methods}
