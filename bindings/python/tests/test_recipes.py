"""The docs' recipes for shells, PHP and database servers, run as they are written."""

import functools
import http.server
import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import pageid
import psycopg
import pymysql
import pytest

GOOD = ["a.com", "http://B.com/", 'a.com/"é\\N', "\tb.com/it's\t"]
URLS = [*GOOD, "/about", "", "# note"]


@pytest.fixture
def shell(binary, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(binary.parent), prepend=os.pathsep)
    Path("urls.txt").write_text("\r\n".join(URLS))
    return lambda script: subprocess.check_output(
        ["bash", "-euo", "pipefail", "-c", script], text=True
    )


def serve(set_up, command, connect):
    """Runs a server whose only socket is in a new folder. Neither kind will run as root."""
    with tempfile.TemporaryDirectory() as folder:
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)
        start = functools.partial(subprocess.Popen, shell=True, cwd=folder, user=user)
        assert start(set_up).wait() == 0
        with start(f"exec {command}") as server:
            try:
                while True:
                    try:
                        connection = connect(folder)
                        break
                    except (psycopg.OperationalError, pymysql.OperationalError):
                        assert server.poll() is None
                        time.sleep(0.1)
                with connection:
                    yield connection
            finally:
                server.terminate()


@pytest.fixture
def postgresql(monkeypatch):
    def connect(folder):
        monkeypatch.setenv("PGHOST", folder)
        monkeypatch.setenv("PGUSER", "owner")
        with psycopg.connect(dbname="postgres", autocommit=True) as connection:
            connection.execute("CREATE DATABASE crawl")
        return psycopg.connect(dbname="crawl")

    programs = max(Path("/usr/lib/postgresql").iterdir()) / "bin"
    yield from serve(
        f"{programs}/initdb --no-sync --auth trust -U owner -E UTF8 --no-locale data",
        f"{programs}/postgres -D data -c listen_addresses= -k $PWD",
        connect,
    )


@pytest.fixture
def mariadb(monkeypatch, tmp_path):
    def connect(folder):
        (tmp_path / ".my.cnf").write_text(f"[client]\nsocket={folder}/socket")
        monkeypatch.setenv("HOME", str(tmp_path))
        connection = pymysql.connect(unix_socket=f"{folder}/socket")
        connection.cursor().execute("CREATE DATABASE crawl CHARSET utf8mb4")
        connection.select_db("crawl")
        return connection

    yield from serve(
        "mkdir data",
        "/usr/sbin/mariadbd --no-defaults --datadir=$PWD/data --socket=$PWD/socket"
        " --skip-networking --skip-grant-tables",
        connect,
    )


@pytest.fixture
def sqlite(shell):
    return sqlite3.connect("crawl.db")


def rows(connection, query):
    cursor = connection.cursor()
    cursor.execute(query)
    return list(cursor.fetchall())


@pytest.mark.parametrize(
    ("database", "words", "signed"),
    [("mariadb", "LOAD DATA", False), ("postgresql", "psql", True), ("sqlite", ".import", True)],
)
def test_loading_ids(request, shell, recipe, database, words, signed):
    connection = request.getfixturevalue(database)
    shell(recipe("pairs()") + recipe(words))
    expected = [(pageid.page_id(url, signed=signed), url.strip()) for url in GOOD]
    assert sorted(rows(connection, "SELECT id, url FROM pages")) == sorted(expected)


@pytest.mark.parametrize("database", ["mariadb", "postgresql"])
def test_ids_for_rows_that_are_stored(request, shell, recipe, example, database):
    connection, urls = request.getfixturevalue(database), [*URLS, None] * 1300
    forms = [*shell("pageid canon -i urls.txt || true").splitlines(), None] * 1300
    cursor = connection.cursor()
    cursor.execute("CREATE TABLE pages (id integer PRIMARY KEY, url text, c text)")
    stored = list(zip(range(-5, len(urls)), urls, forms))
    cursor.executemany("INSERT INTO pages VALUES (%s, %s, %s)", stored)
    example("def fill_ids")["fill_ids"](connection)
    connection.rollback()

    lines = recipe("halfMD5").splitlines()
    (at,) = (at for at, line in enumerate(lines) if database in line.lower())
    computed = pageid.page_ids(urls, signed="signed" in lines[at])
    found = rows(connection, f"SELECT page_id, {lines[at + 1]} FROM pages ORDER BY id")
    assert found == list(zip(pageid.page_ids(urls, signed=True), computed, strict=True))


def test_moving_from_yourls(mariadb, shell, recipe):
    shell("""mariadb -e "CREATE DATABASE yourls; CREATE TABLE yourls.yourls_url AS
        SELECT 'sale' AS keyword, 'https://a.com/\\"x' AS url" """)
    shell(recipe("yourls_url"))
    assert shell("pageid expand --db links.db sale") == "https://a.com/%22x\n"


def test_a_coprocess(shell, recipe):
    urls = ["example.com/a", "example.com/b"]
    assert shell(recipe("coproc")) == "".join(f"{url} is {pageid.page_id(url)}\n" for url in urls)


def test_reading_ids_into_pandas(shell, example):
    shell("printf 'url,n\\na.com,1\\n,2\\n' | pageid -c url > with-ids.csv")
    assert example("with-ids.csv")["pages"]["page_id"].dropna().tolist() == [
        pageid.page_id("a.com")
    ]


def test_checking_a_log(shell, recipe):
    entries = (f'::1 - - [-] "GET {path} HTTP/1.1" 200 5\n' for path in ["/", "/?ad=1"])
    Path("access.log").write_text("".join(entries))
    assert "-1        1        0  --strip-param ad" in shell(recipe("--check bytes"))


def test_a_sitemap_index(shell, recipe):
    address = ("127.0.0.1", 0)
    with http.server.HTTPServer(address, http.server.SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        index = ""
        for name in "ab":
            sitemap = f"<?xml version='1.0'?><urlset><url><loc>{name}.com</loc></url></urlset>"
            Path(name).write_text(sitemap)
            index += f"<sitemap><loc>http://127.0.0.1:{server.server_port}/{name}</loc></sitemap>"
        Path("sitemap_index.xml").write_text(f"<sitemapindex>{index}</sitemapindex>")
        output = shell("export no_proxy=127.0.0.1\n" + recipe("xargs curl"))
        server.shutdown()
    assert output == "1\ta.com\n1\tb.com\n"


def test_php(shell, recipe):
    def call(arguments, prefix=""):
        run = f"try {{ echo json_encode(page_ids({arguments})); }}"
        catch = "catch (RuntimeException $error) { echo json_encode($error->getMessage()); }"
        Path("test.php").write_text(f"<?php {recipe('function page_ids')} {run} {catch}")
        return json.loads(shell(f"php=$(command -v php); {prefix} $php test.php"))

    def as_php(urls):
        return "array_map('hex2bin', " + json.dumps([url.hex() for url in urls]) + ")"

    urls = [
        "\ufeffa.com",
        *URLS,
        "a.com/\0",
        "a.com\nb.com",
        "a.com\n",
        "--help",
        '","page_id":"1"}',
    ]
    for options, rules in [([], None), (["--rules", "php"], pageid.Rules(rules="php"))]:
        expected = [number and str(number) for number in pageid.page_ids(urls, rules=rules)]
        assert call(f"{as_php(map(str.encode, urls * 2000))}, {options}") == expected * 2000
    raw = as_php([b'a.com/\xff"'])
    assert call(raw) == [None]
    assert (
        call(f"{raw}, ['--rules', 'php']") == shell(r"pageid --rules php $'a.com/\xff\"'").split()
    )
    assert call("['x' => null, 'y' => 'a.com']") == {"x": None, "y": str(pageid.page_id("a.com"))}
    assert call("[]") == []
    assert "status 127" in call("['a.com']", "PATH=/nowhere")
    assert "--no-such-option" in call("['a.com'], ['--no-such-option']")
