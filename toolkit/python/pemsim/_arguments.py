"""Turns Python values into the bytes of a kernel's parameters."""

import ctypes
import numbers
import struct
from typing import Dict, List, NamedTuple, Optional, Tuple

import numpy as np

from ._arrays import ELEMENTS, Array, DeviceArray, Element, bfloat16_bits, host_view, is_tensor, to_device


class Parameter(NamedTuple):
    size: int
    is_pointer: bool
    element: Optional[Element]  # Of the value, or of what it points to. None for a struct.

    @classmethod
    def parse(cls, text: str) -> "Parameter":
        """From pemsimDescribeBinary."""
        size, code = map(int, text.split(":"))
        kind = (chr(code >> 8 & 0xFF), code >> 16)
        known = [one for one in ELEMENTS.values() if (one.letter, one.size) == kind and one.letter != "V"]
        return cls(size, code & 0xFF != 0, known[0] if known else None)

    def __str__(self) -> str:
        if self.element is None:
            return f"a struct of {self.size} bytes"
        return self.element.name + ("*" if self.is_pointer else "")


def _raw_bytes(value: object) -> Optional[bytes]:
    if isinstance(value, (bytes, bytearray, ctypes.Structure, ctypes.Array)):
        return bytes(value)
    return None


def _number(value: object, element: Element) -> bytes:
    if isinstance(value, (numbers.Integral, np.bool_)) and element.letter in "biu":
        whole = int(value)
        if element.letter == "b" and whole not in (0, 1):
            raise OverflowError
        return whole.to_bytes(element.size, "little", signed=element.letter == "i")
    if not isinstance(value, numbers.Real) or element.letter not in "fE":
        raise TypeError(f"it is given {type(value).__name__}")
    if element.letter == "E":
        return bytes(bfloat16_bits(float(value)).tobytes())
    return struct.pack({2: "<e", 4: "<f", 8: "<d"}[element.size], float(value))


def _struct(value: object, size: int) -> bytes:
    raw = value.tobytes() if isinstance(value, (np.ndarray, np.void)) else _raw_bytes(value)
    if raw is None:
        raise TypeError(f"it is given {type(value).__name__}, not bytes, a ctypes struct or an array")
    if len(raw) != size:
        raise TypeError(f"it is given {len(raw)} bytes")
    return bytes(raw)


class Arguments:
    """The arguments of one launch. Host arrays have a copy on the device while it lasts."""

    def __init__(self) -> None:
        self._copies: Dict[object, Tuple[Array, DeviceArray]] = {}

    def pack(self, parameter: Parameter, value: object) -> bytes:
        if parameter.element is None:
            return _struct(value, parameter.size)
        if not parameter.is_pointer:
            return _number(value, parameter.element)
        if value is None:
            return bytes(parameter.size)
        array = value if isinstance(value, DeviceArray) else self._copy(value)
        # A pointer to bytes, such as GM_ADDR, says nothing of the type.
        if parameter.element.size > 1 and array.element != parameter.element:
            raise TypeError(f"it is given {array.dtype}")
        return bytes(array.address)

    def _copy(self, value: object) -> DeviceArray:
        raw = _raw_bytes(value)
        if raw is not None:
            value = np.frombuffer(raw, np.uint8)
        if not isinstance(value, (np.ndarray, np.void)) and not is_tensor(value):
            raise TypeError(f"it is given {type(value).__name__}, not an array")
        view, _ = host_view(value)
        # One array that is passed twice is one on the device too.
        key = (view.ctypes.data, view.shape, view.strides, view.dtype)
        if key not in self._copies:
            self._copies[key] = view, to_device(value)
        return self._copies[key][1]

    def copy_back(self) -> None:
        """Writes what the kernel changed into the host's arrays."""
        changes: List[Tuple[Array, Array]] = []
        for view, copy in self._copies.values():
            bits = copy.read_bits()
            if bits.tobytes() != np.asarray(view, bits.dtype).tobytes():
                changes.append((view, bits))
        for view, bits in changes:
            if view.flags.writeable:
                view[...] = bits
        if not all(view.flags.writeable for view, _ in changes):
            raise ValueError("the kernel wrote to an argument that is read-only")

    def free(self) -> None:
        for _, copy in self._copies.values():
            copy.free()
