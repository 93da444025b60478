import subprocess
import sys

import duckdb
import numpy as np
import pageid
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

URLS = ["a.com", None, "/about", "http://B.com/"]
IDS = [12926839287279084819, None, None, 8764726596909770929]
SIGNED = [IDS[0] - 2**64, *IDS[1:]]
FORMS = ["a.com", None, None, "b.com"]


@pytest.mark.parametrize(
    "dtype",
    [None, object, "category", "string[python]", "string[pyarrow]", "large_string[pyarrow]"],
)
def test_a_pandas_series_gives_one_with_its_index(dtype):
    pages = pd.DataFrame({"url": pd.Series(URLS, [7, 7, 2, 0], dtype)})
    pages["id"] = pageid.page_ids(pages.url)
    pages["signed"] = pageid.page_ids(pages[["url"]], signed=True)
    pages["form"] = pageid.canonicals(pages.url)
    assert pages["id"].array.equals(pd.array(IDS, "UInt64"))
    assert pages["signed"].array.equals(pd.array(SIGNED, "Int64"))
    assert pages["form"].array.equals(pd.array(FORMS, "string"))
    assert pageid.page_ids(pd.Index(pages.url)).array.equals(pages["id"].array)
    assert pageid.page_ids(pages.url.array).equals(pages["id"].array)
    assert pageid.page_ids(pages.url[:0]).dtype == "UInt64"


def test_pandas_needs_no_pyarrow(recipe):
    script = f"""import sys; sys.modules["pyarrow"] = None\n{recipe("pandas.DataFrame")}
assert pages["page_id"].tolist() == [{IDS[0]}, pandas.NA]"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
def test_a_polars_series_or_expression_gives_one(dtype):
    urls = pl.concat([pl.Series("url", part, dtype) for part in (URLS[:1], URLS[1:])])
    assert pageid.page_ids(urls).equals(pl.Series("url", IDS, pl.UInt64), check_dtypes=True)
    lazy = urls.to_frame().lazy()
    pages = lazy.select(
        id=pageid.page_ids(pl.col("url"), signed=True), form=pageid.canonicals(pl.col("url"))
    )
    assert pages.collect().to_dict(as_series=False) == {"id": SIGNED, "form": FORMS}


@pytest.mark.parametrize(
    "column",
    [
        pa.array(["x", *URLS])[1:],
        pa.array(URLS, pa.large_string()),
        pa.array(URLS).dictionary_encode(),
        pa.chunked_array([URLS[:1], [], URLS[1:]], pa.string()),
    ],
)
def test_a_pyarrow_column_gives_an_array(column):
    assert pageid.page_ids(column) == pa.array(IDS, pa.uint64())


def test_pyarrow_and_polars_take_the_result_for_other_columns():
    table = duckdb.sql("SELECT unnest(['a.com', NULL, '/about', 'http://B.com/'])")
    for column in [table, pa.record_batch({"url": URLS}), pd.Series(URLS)]:
        assert pa.array(pageid.page_ids(column)) == pa.array(IDS, pa.uint64())
        assert pl.Series(pageid.page_ids(column)).to_list() == IDS


def test_every_kind_of_missing_value_is_null():
    missing = [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT, np.datetime64("NaT", "s")]
    assert pageid.page_ids(missing) == pageid.canonicals(missing) == [None] * len(missing)
    for column in [pd.Series(missing), pd.Series([np.nan]), pl.Series([None]), pa.nulls(1)]:
        assert pa.array(pageid.page_ids(column)).null_count == len(column)
    nulls = pl.LazyFrame({"url": [None]}).select(pageid.page_ids(pl.col("url")))
    assert nulls.collect().item() is None


def test_a_long_column_equals_single_calls():
    urls = [f"a.com/{n}?b=1&a={n}" for n in range(20_000)]
    ids = [pageid.page_id(url, signed=True) for url in urls]
    assert pageid.page_ids(pa.array(urls), signed=True).to_pylist() == ids
    assert pageid.page_ids(iter(urls), signed=True) == ids


def test_the_examples_keep_all_64_bits(example):
    assert example("pandas.DataFrame")["pages"]["page_id"].tolist() == [IDS[0], pd.NA]
    assert example("import polars")["pages"]["page_id"].to_list() == [IDS[0], None]
