"""A hash of a value that is the same in the next process, and covers what a function computes.

A pickle will not do, since it holds only a function's name. Here the user's own functions count by
their code and by all that they refer to, and those of installed packages by their names. Where in
doubt the hash differs, which costs a rerun and never gives a stale row.
"""

import contextlib
import dis
import hashlib
import importlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def fingerprint(value: object) -> str:
    """The hash of `value`, or a random one if some part of it cannot be looked into."""
    digest = hashlib.sha256()
    # It keeps what it has numbered alive, so that no other object gets the same id.
    seen: dict[int, tuple[int, object]] = {}
    pending = [value]
    try:
        while pending:
            it = pending.pop()
            if type(it) in (type(None), type(...), bool, int, float, complex, str):
                digest.update(f"{it!a};".encode())
            elif type(it) is bytes:
                digest.update(hashlib.sha256(it).digest())
            elif id(it) in seen:
                digest.update(f"#{seen[id(it)][0]};".encode())
            else:
                # Whether equal tuples are one object is an accident, and none contains itself.
                if type(it) not in (tuple, frozenset):
                    seen[id(it)] = (len(seen), it)
                parts = _parts(it)
                digest.update(f"{type(it).__name__}*{len(parts)};".encode())
                pending += parts
    except Exception:  # noqa: BLE001 (an object's own `__reduce__` may raise anything)
        return os.urandom(32).hex()
    return digest.hexdigest()


def _parts(it: Any) -> list[Any]:
    if type(it) in (list, tuple):
        return list(it)
    if type(it) is dict:
        return list(it.items())
    if type(it) in (set, frozenset):
        return sorted(it, key=repr)
    if isinstance(it, ModuleType):
        return [it.__name__] + ([] if _is_installed(it.__name__) else _members(it))
    if isinstance(it, CodeType):
        return [it.co_code, it.co_consts, it.co_names, it.co_varnames, it.co_exceptiontable]
    if isinstance(it, MethodType):
        return [it.__func__, it.__self__]
    if isinstance(it, FunctionType):
        # A decorator from a package may close over a function of the user's.
        closure = [cell.cell_contents for cell in it.__closure__ or ()]
        if _is_installed(it.__globals__.get("__name__")):
            return [it.__module__, it.__qualname__, closure]
        used = list(_references(it.__code__, it.__globals__))
        return [it.__code__, it.__defaults__, it.__kwdefaults__, closure, used, vars(it)]
    if isinstance(it, type):
        own = [] if _is_installed(it.__module__) else [it.__bases__, *_members(it)]
        return [it.__module__, it.__qualname__, *own]
    if isinstance(it, property):
        return [it.fget]
    if isinstance(it, staticmethod | classmethod):
        return [it.__func__]
    recipe = it.__reduce_ex__(4)
    if isinstance(recipe, str):
        # What `functools.cache` makes goes by a name too.
        return [recipe, getattr(it, "__wrapped__", None)]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _references(code: CodeType, scope: dict[str, Any]) -> Iterator[object]:
    """The globals that `code` and the functions inside it read, and the modules they import."""
    module = ""
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield scope.get(step.argval)
        elif step.opname == "IMPORT_NAME":
            module = step.argval
            yield importlib.import_module(module)
        elif step.opname == "IMPORT_FROM":
            # A package has no attribute for a module of its own until that is imported.
            with contextlib.suppress(ModuleNotFoundError):
                yield importlib.import_module(f"{module}.{step.argval}")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _references(inner, scope)


def _members(owner: type | ModuleType) -> list[tuple[str, Any]]:
    """What the user wrote in a class or a module, without what Python keeps there."""
    return [
        (name, it)
        for name, it in vars(owner).items()
        if callable(it) or not name.startswith(("__", "_abc_"))
    ]


def _is_installed(module: str | None) -> bool:
    package = (module or "__main__").partition(".")[0]
    if package == "linsat":
        return True
    path = getattr(sys.modules.get(package), "__file__", None) or ""
    if package in sys.stdlib_module_names:
        # The user's `profile.py` hides the standard one.
        return not path or path.startswith(_STANDARD_LIBRARY)
    return package != "__main__" and ("site-packages" in path or "dist-packages" in path)
