import json
import pickle

import duckdb
import pageid
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

URLS = ["a.com", None, "/about", "http://B.com/"]
IDS = [12926839287279084819, None, None, 8764726596909770929]


def rules_of(flags):
    options, flags = {}, iter(flags)
    for flag in flags:
        name = flag[2:].replace("-", "_")
        if name.endswith("param"):
            options.setdefault(name, []).append(next(flags))
        else:
            options[name] = next(flags) if name in ("base", "rules") else True
    return pageid.Rules(**options)


def test_every_vector(root):
    lines = (root / "tests/vectors/urls.jsonl").read_text().rstrip().split("\n")
    assert len(lines) >= 270
    for case in map(json.loads, lines):
        url, rules = case["input"], pickle.loads(pickle.dumps(rules_of(case["options"])))
        expected = case["id"] and int(case["id"])
        assert pageid.page_ids([url] * 4, rules=rules) == [expected] * 4, case
        column = pa.array([url])
        assert pa.array(pageid.page_ids(column, rules=rules)).to_pylist() == [expected]
        assert pa.array(pageid.canonicals(column, rules=rules)).to_pylist() == [case["canonical"]]
        if expected is None:
            with pytest.raises(pageid.UrlError):
                pageid.page_id(url, rules=rules)
        else:
            assert pageid.page_id(url, rules=rules) == expected
            assert pageid.canonical(url, rules=rules) == case["canonical"]


@pytest.mark.parametrize(
    "column",
    [
        pa.array(["x", *URLS])[1:],
        pa.array(URLS, pa.large_string()),
        pa.array(URLS).dictionary_encode(),
        pa.chunked_array([URLS[:1], [], URLS[1:]], pa.string()),
        pd.Series(URLS),
        pd.Series(URLS, dtype=object),
        pl.Series(URLS),
        pl.Series(URLS, dtype=pl.Categorical),
        duckdb.sql("SELECT unnest(['a.com', NULL, '/about', 'http://B.com/'])"),
    ],
)
def test_any_arrow_column(column):
    assert pa.array(pageid.page_ids(column)) == pa.array(IDS, pa.uint64())


def test_a_long_column_equals_single_calls():
    urls = [f"a.com/{n}?b=1&a={n}" for n in range(20_000)]
    ids = pa.array(pageid.page_ids(pa.array(urls), signed=True))
    assert ids == pa.array([pageid.page_id(url, signed=True) for url in urls], pa.int64())
    assert pageid.page_ids(["a.com"], signed=True) == [IDS[0] - 2**64]


def test_errors_name_their_cause():
    for url, cause in [("/about", "no host"), ("a.com/\ud800", "lone surrogate")]:
        with pytest.raises(ValueError, match=cause):
            pageid.canonical(url)
        assert pageid.page_ids([url]) == [None]
    for call, value in [
        (pageid.page_id, b"a.com"),
        (pageid.page_id, None),
        (pageid.page_ids, "a.com"),
        (pageid.page_ids, [1]),
        (pageid.page_ids, pa.array([1])),
    ]:
        with pytest.raises(TypeError, match="str|many URLs"):
            call(value)
    with pytest.raises(ValueError, match="list of names"):
        pageid.Rules(strip_param="ref")


def test_a_pickle_holds_the_rules_file(tmp_path):
    file = tmp_path / "rules.toml"
    file.write_text('[host."a.com"]\nkeep-case = true\n', encoding="utf-8-sig")
    pickled = pickle.dumps(pageid.Rules(file=file, base="https://a.com/"))
    file.write_text("\nkeep-kase = true")
    assert pageid.canonical("/X", rules=pickle.loads(pickled)) == "a.com/X"
    with pytest.raises(ValueError, match="rules.toml:2: unknown key"):
        pageid.Rules(file=file)


def test_the_examples_keep_all_64_bits(example):
    example("UrlError")
    assert example("import pandas")["pages"]["page_id"].tolist() == [IDS[0], pd.NA]
    assert example("import polars")["pages"]["page_id"].to_list() == [IDS[0], None]
