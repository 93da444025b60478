"""bench.py PAGEID URLS: time the package beside the binary, w3lib, SQL, and Spark's `pipe`."""

import hashlib
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import pageid
import pyarrow as pa
from pyspark.sql import SparkSession
from w3lib.url import canonicalize_url

Job = Callable[[], object]

# It does less than pageid: it checks nothing, and has no rules for hosts and paths.
IN_SQL = r"""
WITH parts AS (
    SELECT regexp_extract(lower(url), '^[a-z]+://([^?#]*)\??([^#]*)', ['page', 'query']) AS part
    FROM urls
), forms AS (
    SELECT part.page || if(part.query = '', '', '?' || array_to_string(list_sort([
        replace(url_encode(url_decode(replace(pair, '+', ' '))), '%3D', '=')
        FOR pair IN string_split(part.query, '&')
    ]), '&')) AS form
    FROM parts
)
SELECT bit_xor(md5_number_upper(form)) FROM forms
"""


def race(label: str, count: int, ours: Job, theirs: Job, rounds: int) -> None:
    def seconds(job: Job) -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    pairs = [(seconds(ours), seconds(theirs)) for _ in range(rounds + 1)][1:]
    our_ns, their_ns = (statistics.median(times) * 1e9 / count for times in zip(*pairs))
    print(f"| {label} | {our_ns:,.0f} | {their_ns:,.0f} | {their_ns / our_ns:.1f} |", flush=True)


def with_w3lib(url: str) -> int:
    return int.from_bytes(hashlib.md5(canonicalize_url(url).encode()).digest()[:8], "big")


def with_pipe(spark: SparkSession, binary: str) -> None:
    command = f"{binary} --from lines --strip-tracking --json --skip-invalid -f signed -j 1"
    answers = spark.sparkContext.textFile("urls.txt").pipe(command).map(json.loads)
    rows = answers.map(lambda page: (int(page["id"]), page["canonical"], page["input"]))
    table = spark.createDataFrame(rows, "id long, canonical string, url string")
    table.dropDuplicates(["canonical"]).write.mode("overwrite").parquet("pages.parquet")


def main(binary: str, source: Path) -> None:
    page = (Path(__file__).resolve().parents[2] / "docs/bindings.md").read_text()
    (recipe,) = (c for c in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if "Spark" in c)
    urls = source.read_text().splitlines()
    column, few = pa.array(urls), urls[:20_000]

    def with_binary() -> None:
        Path("ids").unlink(missing_ok=True)
        with open("ids", "wb") as out:
            command = [binary, "-j1", "--from", "lines", "urls.txt"]
            subprocess.run(command, stdout=out, check=True)

    def each(call: Callable[[str], Any]) -> Job:
        return lambda: [call(url) for url in few]

    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("urls.txt").symlink_to(source)
        label = "`page_ids` on Arrow | `pageid -j1`"
        race(label, len(urls), lambda: pageid.page_ids(column), with_binary, 7)
        ids = pageid.page_ids(column).to_pylist()
        assert ids == [int(line) for line in Path("ids").read_text().split()]
        label = "`page_id` | w3lib and hashlib"
        race(label, len(few), each(pageid.page_id), each(with_w3lib), 5)

        connection = duckdb.connect()
        pageid.register(connection)
        connection.from_arrow(pa.table({"url": column})).create("urls")

        def query(sql: str) -> Job:
            return lambda: connection.execute(sql).fetchall()

        label = "`page_id` in DuckDB | DuckDB's own SQL"
        race(label, len(urls), query("SELECT bit_xor(page_id(url)) FROM urls"), query(IN_SQL), 5)

        os.environ["PYSPARK_PYTHON"] = sys.executable
        spark = SparkSession.builder.master("local[*]").getOrCreate()
        label = "The Spark recipe | `pipe` through the binary"
        race(label, len(urls), lambda: exec(recipe, {}), lambda: with_pipe(spark, binary), 1)  # noqa: S102


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]).resolve())
