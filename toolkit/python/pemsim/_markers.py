"""mstx's calls. A stream is None for the host alone, or else a pemsim.Stream or an aclrtStream as an int."""

import ctypes
from typing import Optional, SupportsInt

from ._toolkit import c_text, library

LONGEST_MESSAGE = 254


def _message(text: str) -> bytes:
    encoded = c_text(text)
    if len(encoded) > LONGEST_MESSAGE:
        raise ValueError(f"the message has {len(encoded)} bytes, and may have {LONGEST_MESSAGE}")
    return encoded


def _handle(stream: Optional[SupportsInt]) -> ctypes.c_void_p:
    return ctypes.c_void_p(None if stream is None else int(stream))


def mark(message: str, stream: Optional[SupportsInt] = None) -> None:
    library("ascendcl").mstxMarkA(_message(message), _handle(stream))


def range_start(message: str, stream: Optional[SupportsInt] = None) -> int:
    """Returns the range's id, or 0 if no tool takes it."""
    start = library("ascendcl").mstxRangeStartA
    start.restype = ctypes.c_uint64
    return int(start(_message(message), _handle(stream)))


def range_end(range_id: int) -> None:
    library("ascendcl").mstxRangeEnd(ctypes.c_uint64(range_id))


def get_tool_id() -> int:
    """0x1001 under `pemsim run`, 0x1000 under MSPTI alone, and otherwise 0."""
    tool = ctypes.c_uint64()
    library("ascendcl").mstxGetToolId(ctypes.byref(tool))
    return tool.value
