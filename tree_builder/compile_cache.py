"""Keeps compiled kernels on disk between runs.

numba's own cache misses a change in a callee or constant from another file, fails at import when no folder is
writable, and loads damaged machine code. Here a kernel's file is named by a hash of every project source that its
module imports and of numba's flags, carries a checksum, and is simply compiled again when it cannot be read.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import numba
import platformdirs
from numba.core import caching, compiler, serialize

from tree_builder.files import replacing

PROJECT_ROOT = Path(__file__).resolve().parents[1]
PROJECT_IMPORT = re.compile(r"^from ((?:tree_builder|opponent_models|bot|matches)[\w.]*) import (\([^)]*\)|.*)", re.M)
CHECKSUM_BYTES = 32
# No kernel takes code or a constant from it, so a change there compiles nothing again.
FILE_HANDLING = PROJECT_ROOT / "tree_builder/files.py"
# Those of numba's settings that change the machine code. The processor's name and features are in `magic_tuple`.
CODE_FLAGS = (
    "BOUNDSCHECK",
    "DEBUG_JIT",
    "DEBUG_NRT",
    "DEBUG_NRT_STACK_LIMIT",
    "DEBUGINFO_DEFAULT",
    "ENABLE_AVX",
    "ENABLE_PROFILING",
    "EXTEND_VARIABLE_LIFETIMES",
    "JIT_COVERAGE",
    "LLVM_REFPRUNE_FLAGS",
    "LLVM_REFPRUNE_PASS",
    "LOOP_VECTORIZE",
    "NRT_STATS",
    "OPT",
    "SLP_VECTORIZE",
    "USING_SVML",
)


def cache_folder() -> Path:
    """Where compiled kernels go: under NUMBA_CACHE_DIR if it is set, else in the user's cache folder."""
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir()) / "barreleye"


@functools.cache
def _imported_files(source: Path) -> list[Path]:
    modules = []
    for module, names in PROJECT_IMPORT.findall(source.read_text(encoding="utf-8")):
        modules += [module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))]
    files = (PROJECT_ROOT / f"{module.replace('.', '/')}.py" for module in modules)
    return [file for file in files if file.is_file() and file != FILE_HANDLING]


@functools.cache
def source_fingerprint(source: Path) -> str:
    """A hash of a source file and of every project module that it imports, however indirectly."""
    sources = [source]
    for file in sources:
        sources += [imported for imported in dict.fromkeys(_imported_files(file)) if imported not in sources]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()


@functools.cache
def _announce_compiling() -> None:
    print(f"Barreleye is compiling its kernels, once; later runs load them from {cache_folder()}", file=sys.stderr)


class KernelCache(caching.NullCache):
    """The cache of one kernel, with the interface that a numba dispatcher calls."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._fingerprint = source_fingerprint(Path(function.__code__.co_filename))

    def _path(self, signature: Any, codegen: Any) -> Path:
        arguments = [str(argument) for argument in signature]
        flags = [getattr(numba.config, name) for name in CODE_FLAGS]
        versions = numba.__version__, llvmlite.__version__, sys.version_info[:2]
        key = repr((self._fingerprint, arguments, codegen.magic_tuple(), flags, versions))
        return cache_folder() / f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:24]}"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        with contextlib.suppress(OSError):
            stored = self._path(sig, target_context.codegen()).read_bytes()
            checksum, payload = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
            if hashlib.sha256(payload).digest() == checksum:
                # The payload is numba's own serialisation of machine code, as in its built-in cache.
                return compiler.CompileResult._rebuild(target_context, *pickle.loads(payload))
        _announce_compiling()
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:
            raise TypeError(f"{self._name} holds addresses of this process, such as a global array over 1 MB")
        payload = serialize.dumps(cres._reduce())
        path = self._path(sig, cres.codegen)
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(hashlib.sha256(payload).digest() + payload)
