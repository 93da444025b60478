import json
import pickle
import subprocess
import sys

import pageid
import pyarrow as pa
import pytest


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
        (pageid.page_ids, range(10**13)),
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


def test_options_stand_beside_a_rules_file(tmp_path):
    file = tmp_path / "rules.toml"
    file.write_text("strip-www = true")
    rules = pageid.Rules(file=file, strip_index=True, strip_extension=["php"])
    urls = ["www.a.com/index.html", "a.com/x.php"]
    assert pageid.canonicals(urls, rules=rules) == ["a.com", "a.com/x"]
    with pytest.raises(ValueError, match="no other rule option"):
        pageid.Rules(file=file, rules="php")


def test_the_first_example_needs_no_other_package(recipe):
    others = "import sys; sys.modules.update(dict.fromkeys(['numpy', 'pandas', 'pyarrow']))\n"
    subprocess.run([sys.executable, "-c", others + recipe("UrlError as error")], check=True)
