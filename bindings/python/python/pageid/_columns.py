"""Many URLs at once. A column of any library gives a column of that library."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import Any, Literal, overload

from . import _native
from ._rules import Rules

# Gives the answers for an iterable, an Arrow array, or an Arrow table of one column.
Compute = Callable[[object], _native.ArrowColumn]
# The type of the answers, as Polars names it.
Kind = Literal["UInt64", "Int64", "String"]


@overload
def page_ids(
    urls: Sequence[object], *, rules: Rules | None = None, signed: bool = False
) -> list[int | None]: ...
@overload
def page_ids(urls: object, *, rules: Rules | None = None, signed: bool = False) -> Any: ...
def page_ids(urls: object, *, rules: Rules | None = None, signed: bool = False) -> Any:
    """The ID of each URL in a list, a column or a Polars expression. A bad or missing one gives null."""
    kind: Kind = "Int64" if signed else "UInt64"
    return _answer(urls, lambda urls: _native.page_ids(urls, rules, signed), kind)


@overload
def canonicals(urls: Sequence[object], *, rules: Rules | None = None) -> list[str | None]: ...
@overload
def canonicals(urls: object, *, rules: Rules | None = None) -> Any: ...
def canonicals(urls: object, *, rules: Rules | None = None) -> Any:
    """The canonical form of each URL, in the same way as `page_ids`."""
    return _answer(urls, lambda urls: _native.canonicals(urls, rules), "String")


def _answer(urls: Any, compute: Compute, kind: Kind) -> Any:
    # A library that has not been imported cannot have made the column.
    pandas, polars, pyarrow = map(sys.modules.get, ["pandas", "polars", "pyarrow"])
    if isinstance(urls, str | bytes):
        raise TypeError("this takes many URLs; for one, use page_id or canonical")
    if pyarrow and isinstance(urls, pyarrow.Array | pyarrow.ChunkedArray):
        return pyarrow.array(compute(pyarrow.Table.from_arrays([urls], ["url"])))
    if pandas and isinstance(urls, pandas.DataFrame) and urls.shape[1] == 1:
        urls = urls.iloc[:, 0]
    if pandas and isinstance(urls, pandas.Series):
        array = _pandas_array(urls.array, compute, kind)
        return pandas.Series(array, index=urls.index, name=urls.name, copy=False)
    if pandas and isinstance(urls, pandas.Index):
        return pandas.Index(_pandas_array(urls.array, compute, kind), name=urls.name)
    if pandas and isinstance(urls, pandas.api.extensions.ExtensionArray):
        return _pandas_array(urls, compute, kind)
    if polars and isinstance(urls, polars.Expr):
        return urls.map_batches(
            lambda batch: _answer(batch, compute, kind), getattr(polars, kind), is_elementwise=True
        )
    if polars and isinstance(urls, polars.DataFrame) and urls.width == 1:
        urls = urls.to_series()
    if polars and isinstance(urls, polars.Series):
        # Arrow cannot import what Polars exports for a series that has no type.
        typed = urls.cast(polars.String) if urls.dtype == polars.Null else urls
        return polars.Series(compute(typed.to_frame())).alias(urls.name)
    is_arrow = hasattr(urls, "__arrow_c_array__") or hasattr(urls, "__arrow_c_stream__")
    return compute(urls) if is_arrow else compute(urls).to_pylist()


def _pandas_array(urls: Any, compute: Compute, kind: Kind) -> Any:
    pandas, numpy = sys.modules["pandas"], sys.modules["numpy"]
    if isinstance(urls, pandas.arrays.ArrowExtensionArray):
        answers = compute(sys.modules["pyarrow"].table({"url": urls}))
    else:
        answers = compute(numpy.asarray(urls, object))
    if kind == "String":
        return pandas.array(answers.to_pylist(), dtype="string")
    ids, mask = answers._ids_and_mask()
    return pandas.arrays.IntegerArray(
        numpy.frombuffer(ids, kind.lower()), numpy.frombuffer(mask, bool)
    )
