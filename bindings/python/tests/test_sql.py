import sqlite3
from decimal import Decimal

import duckdb
import pageid
import pandas as pd
import pytest

A = 12926839287279084819


@pytest.mark.parametrize(
    ("connect", "expected"), [(duckdb.connect, A), (sqlite3.connect, A - 2**64)]
)
def test_bad_and_missing_urls_give_null(connect, expected):
    connection = connect(":memory:")
    pageid.register(connection)
    pageid.register(connection, rules=pageid.Rules(strip_www=True))
    rows = connection.execute("""
        WITH urls(url) AS (VALUES ('www.a.com'), ('/about'), (''), (NULL))
        SELECT page_id(url), page_canonical(url) FROM urls
    """)
    assert rows.fetchall() == [(expected, "a.com")] + [(None, None)] * 3


def test_sqlite_takes_a_cell_of_any_type(example):
    connection = example("import sqlite3")["connection"]
    query = "SELECT page_canonical(CAST('a.com' AS BLOB)), page_id(x'ff'), page_id(1.5)"
    assert connection.execute(query).fetchone() == ("a.com", None, None)


def test_any_other_connection_is_refused():
    with pytest.raises(TypeError, match="DuckDB or sqlite3"):
        pageid.register("pages.db")


def test_three_exports_join_with_their_totals(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    urls = ["https://example.com/a", "http://example.com/A?gclid=1", "mailto:x", None]
    pd.DataFrame({"Top pages": urls, "Clicks": [1, 2, 4, 8]}).to_excel("clicks.xlsx", index=False)
    pd.DataFrame({"Address": urls, "Status": [200, 301, 0, 0]}).to_parquet("crawl.parquet")
    rows = ["Path,Sessions,Revenue", "/a,10,0.10", "/a?utm_id=1,20,0.20", "/b,40,0", ",80,1.05"]
    (tmp_path / "analytics.csv").write_text("\n".join(rows))
    pages = example("read_excel")["connection"].execute("FROM pages ORDER BY page")
    assert pages.fetchall() == [
        (526147756293640546, "example.com/a", 3, 30, Decimal("0.30"), [200, 301]),
        (pageid.page_id("example.com/b"), "example.com/b", None, 40, 0, []),
        (None, None, 12, 80, Decimal("1.05"), [0]),
    ]
