"""The client of memcar, a memory sidecar for AI agents."""

from ._client import AsyncClient, Client
from ._errors import MemcarError
from ._session import AsyncSession, Format, Session

__all__ = ["AsyncClient", "AsyncSession", "Client", "Format", "MemcarError", "Session"]
