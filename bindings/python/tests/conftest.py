import os
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def binary():
    return os.environ.get("PAGEID", ROOT / "target/debug/pageid")


@pytest.fixture
def example():
    """Runs the one Python example of the docs that holds some words, and gives its variables."""

    def run(words):
        page = (ROOT / "docs/bindings.md").read_text()
        (code,) = (c for c in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if words in c)
        variables = {}
        exec(code, variables)  # noqa: S102
        return variables

    return run
