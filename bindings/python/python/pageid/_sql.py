"""`page_id` and `page_canonical` as SQL functions."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ._columns import canonicals, page_ids
from ._native import UrlError, canonical, page_id
from ._rules import Rules


def register(connection: Any, rules: Rules | None = None) -> None:
    """Adds `page_id(url)` and `page_canonical(url)` to a DuckDB or `sqlite3` connection.

    A bad or missing URL gives NULL. IDs are unsigned in DuckDB, and signed in SQLite.
    """
    duckdb, sqlite3 = map(sys.modules.get, ["duckdb", "sqlite3"])
    if duckdb and isinstance(connection, duckdb.DuckDBPyConnection):
        for name, function, sql_type in [
            ("page_id", lambda urls: page_ids(urls, rules=rules), "UBIGINT"),
            ("page_canonical", lambda urls: canonicals(urls, rules=rules), "VARCHAR"),
        ]:
            # A notebook's cell may be run again, and DuckDB replaces no function.
            with suppress(duckdb.InvalidInputException):
                connection.remove_function(name)
            connection.create_function(
                name, function, ["VARCHAR"], sql_type, type="arrow", null_handling="special"
            )
    elif sqlite3 and isinstance(connection, sqlite3.Connection):
        for name, function in [
            ("page_id", _or_null(lambda url: page_id(url, rules=rules, signed=True))),
            ("page_canonical", _or_null(lambda url: canonical(url, rules=rules))),
        ]:
            connection.create_function(name, 1, function, deterministic=True)
    else:
        kind = type(connection).__name__
        raise TypeError(f"register takes a DuckDB or sqlite3 connection, not {kind}")


def _or_null(answer: Callable[[str], object]) -> Callable[[object], object]:
    """A cell of SQLite may hold any type, and a URL that was stored as bytes is still a URL."""

    def for_cell(cell: object) -> object:
        try:
            text = cell.decode() if isinstance(cell, bytes) else cell
            return answer(text) if isinstance(text, str) else None
        except (UrlError, UnicodeDecodeError):
            return None

    return for_cell
