"""The decorators that turn a function into compiled code.

Rules for a kernel:

- It takes weights and tunables as arguments, and imports other kernels with `from module import name`, which is
  what the compile cache follows.
- A recursive kernel has one specialisation: pass it no literals. With two, the cached code can crash.
- No `parallel=True`: `rc-connect` forks, and OpenMP gives wrong results in a forked child.
"""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from tree_builder.compile_cache import KernelCache

if numba.config.DISABLE_JIT:
    sys.exit("Barreleye cannot run with NUMBA_DISABLE_JIT set, since its kernels use machine instructions. Unset it.")

Function = TypeVar("Function", bound=Callable[..., Any])

# Makes a literal or a narrow field a plain integer, so that a callee is not compiled again for its type.
int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]

CACHE_LINE = 64

# Sums may be reordered, so that loops vectorise; infinities and NaN keep their meaning.
_FAST_MATH = {"contract", "reassoc", "nsz"}


def _compiled(function: Function, **options: bool) -> Function:
    dispatcher = numba.njit(function, error_model="numpy", fastmath=_FAST_MATH, no_cfunc_wrapper=True, **options)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compiles on first use. Python and other kernels can call it, and it releases the GIL."""
    return _compiled(function, nogil=True)


def inline(function: Function) -> Function:
    """A small kernel that is pasted into its callers, so that a call costs nothing."""
    return _compiled(function, forceinline=True)


def aligned_zeros(length: int, kind: np.dtype) -> np.ndarray:
    """An array that starts on a cache line, so that no vector load straddles two."""
    memory = np.zeros(length * kind.itemsize + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + length * kind.itemsize].view(kind)


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Starts loading an element of a flat array into the processor's cache, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = context.make_array(signature.args[0])(context, builder, args[0]).data
        address, flag = builder.bitcast(builder.gep(start, [args[1]]), cgutils.voidptr_t), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, flag(0), flag(3), flag(1)])
        return context.get_dummy_value()

    return numba.types.void(array, numba.types.int64), emit
