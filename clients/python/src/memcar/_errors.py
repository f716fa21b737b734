"""A failed call, in words."""

import grpc
from google.rpc import error_details_pb2, status_pb2

_UNANSWERED = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)


class MemcarError(Exception):
    """`reason` is stable, such as "BUDGET_TOO_SMALL". Where memcar gave no answer, it is the name of `code`."""

    def __init__(self, code: grpc.StatusCode, reason: str, message: str) -> None:
        super().__init__(code, reason, message)
        self.code, self.reason, self.message = code, reason, message

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"


def explain(error: grpc.RpcError, address: str) -> MemcarError:
    code, message, info = error.code(), error.details() or "", error_details_pb2.ErrorInfo()
    for key, value in error.trailing_metadata() or ():  # type: ignore[misc]
        if key == "grpc-status-details-bin":  # type: ignore[has-type]
            for detail in status_pb2.Status.FromString(value).details:  # type: ignore[has-type]
                if detail.Unpack(info):
                    return MemcarError(code, info.reason, message)
    if code in _UNANSWERED:
        message = f"memcar at {address} did not answer. Is it running, and is MEMCAR_ADDRESS right? ({message})"
    return MemcarError(code, code.name, message)
