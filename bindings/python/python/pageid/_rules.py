"""The rule options, as a value that can be sent to other machines."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from ._native import CompiledRules

# The text of a rules file, its name, and the options beside it.
_Source = tuple[str, str, str]


class Rules(CompiledRules):
    """Which URLs count as one page: a rules file, the command's rule options, or both.

    A pickle holds the file's text, so it works on machines that lack the file.
    """

    _source: _Source

    def __new__(  # noqa: PYI034
        cls,
        *,
        file: str | os.PathLike[str] | None = None,
        base: str | None = None,
        rules: Literal["page", "php"] = "page",
        keep_case: bool = False,
        keep_fragment: bool = False,
        keep_routes: bool = False,
        only_param: Sequence[str] = (),
        strip_extension: Sequence[str] = (),
        strip_index: bool = False,
        strip_param: Sequence[str] = (),
        strip_path_param: Sequence[str] = (),
        strip_query: bool = False,
        strip_tracking: bool = False,
        strip_trailing_slash: bool = False,
        strip_www: bool = False,
    ) -> Rules:
        options = {
            "rules": rules if rules != "page" else None,
            "base": base,
            "keep-case": keep_case,
            "keep-fragment": keep_fragment,
            "keep-routes": keep_routes,
            "only-param": only_param,
            "strip-extension": strip_extension,
            "strip-index": strip_index,
            "strip-param": strip_param,
            "strip-path-param": strip_path_param,
            "strip-query": strip_query,
            "strip-tracking": strip_tracking,
            "strip-trailing-slash": strip_trailing_slash,
            "strip-www": strip_www,
        }
        # These JSON values are TOML too, so one parser checks options and files alike.
        toml = "".join(
            f"{key} = {json.dumps(value, ensure_ascii=False)}\n"
            for key, value in options.items()
            if value or value == ""
        )
        if file is None:
            return _compile(("", "", toml))
        return _compile((Path(file).read_text(encoding="utf-8"), os.fspath(file), toml))

    def __reduce__(self) -> tuple[Any, ...]:
        return _compile, (self._source,)


def _compile(source: _Source) -> Rules:
    rules = CompiledRules.__new__(Rules, *source)
    rules._source = source
    return rules
