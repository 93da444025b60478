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
    return Path(os.environ.get("PAGEID", ROOT / "target/debug/pageid"))


@pytest.fixture
def recipe():
    """Gives the one block of code in the docs that holds some words."""

    def find(words):
        pages = (page.read_text() for page in (ROOT / "docs").iterdir())
        blocks = (b for page in pages for b in re.findall(r"```\w+\n(.*?)```", page, re.DOTALL))
        (code,) = (block for block in blocks if words in block)
        return code

    return find


@pytest.fixture
def example(recipe):
    """Runs the Python recipe that holds some words, and gives its variables."""

    def run(words):
        variables = {}
        exec(recipe(words), variables)  # noqa: S102
        return variables

    return run
