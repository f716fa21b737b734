"""Memory for a LangChain agent."""

from ._middleware import MemcarMiddleware

__all__ = ["MemcarMiddleware"]
