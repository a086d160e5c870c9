"""How kernels are compiled and cached."""

from __future__ import annotations

import hashlib
import inspect
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import caching, config, event

from dims import compiling
from dims.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_kernel_modules = {"dims.search.bits", "dims.search.lanes"}


def kernel(function: F) -> F:
    """Compile `function` on first use, cache it on disk, and release the GIL while it runs.

    Kernels must not recurse (a recursive function crashes when loaded from the cache) and cannot
    allocate: without reference counts they compile and run much faster. Callers pass the arrays.
    """
    compiled = _compiled(function)
    # Numba's cache misses changes to helpers in other files, so their text names the folder.
    user_folder = config.CACHE_DIR  # type: ignore[attr-defined]
    root = user_folder or platformdirs.user_cache_dir("shatterkit")
    config.CACHE_DIR = str(Path(root, _helpers_digest(function.__module__)))  # type: ignore[attr-defined]
    try:
        # `enable_caching` does the same with Numba's own class.
        compiled._cache = _Cache(function)  # type: ignore[no-untyped-call]
    except RuntimeError:
        pass  # nowhere is writable, so each process compiles anew
    finally:
        config.CACHE_DIR = user_folder  # type: ignore[attr-defined]
    return cast(F, compiled)


def helper(function: F) -> F:
    """A part of a kernel that only compiled code calls, and into which it is inlined."""
    return cast(F, _compiled(function, forceinline=True, no_cpython_wrapper=True))


def is_loaded(compiled: Any) -> bool:
    """Whether a kernel has been compiled, or read from the cache, in this process."""
    return bool(compiled.overloads)


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    if config.DISABLE_JIT:  # type: ignore[attr-defined]
        raise InputError("the searches only run compiled; unset NUMBA_DISABLE_JIT")
    _kernel_modules.add(function.__module__)
    return numba.njit(**_OPTIONS, **options)(function)


@cache
def _helpers_digest(module: str) -> str:
    """A digest of every other module of compiled code that `module` takes a name from."""
    sources = {
        value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
        for value in vars(sys.modules[module]).values()
    }
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for source in sorted(_kernel_modules & sources - {module}):
        digest.update(Path(inspect.getfile(sys.modules[source])).read_bytes())
        digest.update(_helpers_digest(source).encode())
    return digest.hexdigest()[:16]


class _Cache(caching.FunctionCache):
    """A full disk or a damaged file costs a compilation, and not the answer."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except (OSError, EOFError, pickle.UnpicklingError):
            with suppress(OSError):
                self.flush()  # type: ignore[no-untyped-call]
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


class _CompileTimer(event.Listener):
    """Stops the clock of time limits while a kernel compiles, and tells who wants to know."""

    depth = 0
    started = 0.0

    def on_start(self, event: Any) -> None:
        if self.depth or event.data["dispatcher"].py_func.__module__ in _kernel_modules:
            if not self.depth:
                self.started = time.monotonic()
                for listener in compiling.listeners:
                    listener()
            self.depth += 1

    def on_end(self, event: Any) -> None:
        if self.depth:
            self.depth -= 1
            if not self.depth:
                compiling.seconds_spent += time.monotonic() - self.started


event.register("numba:compile", _CompileTimer())
