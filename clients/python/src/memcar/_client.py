"""The two clients. Each RPC is a method with its name in snake case, which takes the request's fields."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import Any, Self

import grpc

from ._errors import explain
from ._plain import Json, plain
from ._rpcs import CHANNEL_OPTIONS, RPCS, Rpc
from ._session import AsyncSession, Format, Session

try:
    from opentelemetry import context, propagate

    def _trace_headers() -> dict[str, str]:
        headers: dict[str, str] = {}
        if context.get_current():
            propagate.inject(headers)
        return headers
except ImportError:

    def _trace_headers() -> dict[str, str]:
        return {}


class _Connection:
    """A channel, and the methods that have been used on it."""

    def __init__(self, api: Any, address: str, credentials: grpc.ChannelCredentials | None) -> None:
        if credentials:
            self.channel = api.secure_channel(address, credentials, CHANNEL_OPTIONS)
        else:
            self.channel = api.insecure_channel(address, CHANNEL_OPTIONS)
        self.methods: dict[Rpc, Any] = {}


class _Base:
    def __init__(
        self,
        address: str | None = None,
        *,
        token: str | None = None,
        credentials: grpc.ChannelCredentials | None = None,
        timeout: float = 30.0,
    ) -> None:
        """`timeout` is each call's deadline in seconds, which covers waiting for memcar to start and all retries."""
        self.address = address or os.environ.get("MEMCAR_ADDRESS") or "127.0.0.1:7411"
        self.timeout = timeout
        self._token = token or os.environ.get("MEMCAR_TOKEN")
        self._credentials = credentials
        self._connections: dict[Any, _Connection] = {}

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in RPCS:
            raise AttributeError(f"memcar has no RPC named {name}")
        rpc = RPCS[name]
        method = partial(self._read if rpc.gives_stream else self._call, rpc)
        setattr(self, name, method)
        return method

    def __dir__(self) -> Iterable[str]:
        return {*super().__dir__(), *RPCS}

    def _start(self, rpc: Rpc, pieces: Iterable[Json] = (), /, *, timeout: float | None = None, **fields: Any) -> Any:
        connection: _Connection = self._connection()
        method = connection.methods.get(rpc) or connection.methods.setdefault(rpc, rpc.on(connection.channel))
        headers = _trace_headers()
        if self._token:
            headers["authorization"] = f"Bearer {self._token}"
        deadline = self.timeout if timeout is None else timeout
        return method(rpc.request(pieces, fields), timeout=deadline, metadata=tuple(headers.items()))


class Client(_Base):
    """Blocks on each call. Threads can share one."""

    def session(self, user: str, session: str, format: Format = "openai_chat", **options: Any) -> Session:
        """A handle on one conversation. `options` are `tenant` and fields of BuildPrompt, such as the budget."""
        return Session(self, user, session, format, **options)

    @cached_property
    def aio(self) -> "AsyncClient":
        """An asyncio client with the same settings."""
        return AsyncClient(self.address, token=self._token, credentials=self._credentials, timeout=self.timeout)

    def close(self) -> None:
        if connection := self._connections.pop(None, None):
            connection.channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _connection(self) -> _Connection:
        known = self._connections.get(None)
        return known or self._connections.setdefault(None, _Connection(grpc, self.address, self._credentials))

    def _call(self, /, *args: Any, **fields: Any) -> Json:
        try:
            return plain(self._start(*args, **fields))
        except grpc.RpcError as error:
            raise explain(error, self.address) from None

    def _read(self, /, *args: Any, **fields: Any) -> Iterator[Json]:
        try:
            yield from map(plain, self._start(*args, **fields))
        except grpc.RpcError as error:
            raise explain(error, self.address) from None


class AsyncClient(_Base):
    """For asyncio. It can be made before a loop runs, and used from several."""

    def session(self, user: str, session: str, format: Format = "openai_chat", **options: Any) -> AsyncSession:
        """As `Client.session`."""
        return AsyncSession(self, user, session, format, **options)

    async def close(self) -> None:
        if connection := self._connections.pop(asyncio.get_running_loop(), None):
            await connection.channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _connection(self) -> _Connection:
        # A channel belongs to the loop that opened it.
        loop = asyncio.get_running_loop()
        if loop not in self._connections:
            for closed in [known for known in list(self._connections) if known.is_closed()]:
                self._connections.pop(closed, None)
            self._connections[loop] = _Connection(grpc.aio, self.address, self._credentials)
        return self._connections[loop]

    async def _call(self, /, *args: Any, **fields: Any) -> Json:
        try:
            return plain(await self._start(*args, **fields))
        except grpc.RpcError as error:
            raise explain(error, self.address) from None

    async def _read(self, /, *args: Any, **fields: Any) -> AsyncIterator[Json]:
        try:
            async for piece in self._start(*args, **fields):
                yield plain(piece)
        except grpc.RpcError as error:
            raise explain(error, self.address) from None
