"""glibc keeps freed memory for later, in a pool for each thread. Other systems ignore all this."""

import ctypes
import gc
import platform

FEW_POOLS = {"MALLOC_ARENA_MAX": "2"}


def give_back_freed_memory() -> None:
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
