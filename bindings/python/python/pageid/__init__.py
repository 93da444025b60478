"""Stable 64-bit IDs for web pages, by the same rules as the `pageid` command."""

from ._columns import canonicals, page_ids
from ._native import UrlError, canonical, page_id
from ._rules import Rules
from ._sql import register

__all__ = ["Rules", "UrlError", "canonical", "canonicals", "page_id", "page_ids", "register"]
