from collections.abc import Iterable
from typing import Protocol, TypeVar, overload

_Self = TypeVar("_Self", bound=CompiledRules)

class UrlError(ValueError): ...

class CompiledRules:
    def __new__(cls: type[_Self], toml: str, file_name: str | None, base: str | None) -> _Self: ...  # noqa: PYI019

class _ArrowArray(Protocol):
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...
    def __len__(self) -> int: ...

class _ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...

def page_id(url: str, *, rules: CompiledRules | None = None, signed: bool = False) -> int: ...
def canonical(url: str, *, rules: CompiledRules | None = None) -> str: ...
@overload
def page_ids(
    urls: _ArrowArray | _ArrowStream, *, rules: CompiledRules | None = None, signed: bool = False
) -> _ArrowArray: ...
@overload
def page_ids(
    urls: Iterable[str | None], *, rules: CompiledRules | None = None, signed: bool = False
) -> list[int | None]: ...
def canonicals(
    urls: _ArrowArray | _ArrowStream, *, rules: CompiledRules | None = None
) -> _ArrowArray: ...
