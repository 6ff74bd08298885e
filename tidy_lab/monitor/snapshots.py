"""The package's own objects as plain data, and back. Decoding fills in attributes, and calls no constructor."""

import hashlib
import json
import math
from collections import deque
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tidy_lab.monitor.labels import label_of, round_of, zone_of

PACKAGES = ("framework", "strategies", "loop", "monitor")  # whose classes a snapshot may name
_FILES = [file for name in PACKAGES for file in sorted((Path(__file__).parents[1] / name).rglob("*.py"))]
CODE_VERSION = hashlib.sha256(b"".join(file.read_bytes() for file in _FILES)).hexdigest()


def encode(value: Any) -> bytes:
    """A line of JSON, followed by the bytes of its arrays."""
    writer = _Writer()
    line = json.dumps(writer.flatten(value), separators=(",", ":"))
    return b"".join([line.encode(), b"\n", *writer.arrays])


def decode(data: bytes) -> Any:
    stream = BytesIO(data)
    flat = json.loads(stream.readline())
    return _Reader(stream).build(flat)


class _Writer:
    def __init__(self) -> None:
        self.arrays: list[bytes] = []
        self._seen: dict[int, int] = {}

    def flatten(self, value: Any) -> Any:
        """Numbers and text stay, and all else is a list that starts with its kind. A repeat refers to the first."""
        kind = type(value)
        if value is None or kind in (bool, int, float, str):
            return value
        if id(value) in self._seen:
            return ["same", self._seen[id(value)]]
        if isinstance(value, np.generic):
            return ["scalar", value.dtype.str, value.item()]
        if kind is pd.Timestamp:
            return ["date", label_of(value), zone_of(value)]
        if kind is np.random.Generator:
            return ["generator", value.bit_generator.state]
        if isinstance(value, tuple):
            return ["tuple", None if kind is tuple else _name_of(kind), list(map(self.flatten, value))]
        self._seen[id(value)] = len(self._seen)
        if kind is np.ndarray and value.dtype == object:
            return ["objects", list(map(self.flatten, value))]
        if kind is np.ndarray:
            order = "F" if value.flags.fnc else "C"  # the order of a sum decides its last digit
            self.arrays.append(value.tobytes(order))
            return ["array", value.dtype.str, value.shape, order]
        if kind in (list, set, deque):
            return [kind.__name__, getattr(value, "maxlen", None), list(map(self.flatten, value))]
        if kind is dict:
            return ["dict", [[self.flatten(key), self.flatten(part)] for key, part in value.items()]]
        state: Any = object.__getstate__(value)
        in_dict, in_slots = state if isinstance(state, tuple) else (state, None)
        attributes = (in_dict or {}) | (in_slots or {})
        return ["object", _name_of(kind), {name: self.flatten(part) for name, part in attributes.items()}]


class _Reader:
    def __init__(self, arrays: BytesIO):
        self._arrays = arrays
        self._seen: list[Any] = []

    def build(self, flat: Any) -> Any:
        if not isinstance(flat, list):
            return flat
        match flat:
            case ["same", number]:
                value = self._seen[number]
            case ["scalar", dtype, number]:
                value = np.dtype(dtype).type(number)
            case ["date", label, zone]:
                value = round_of(label, zone)
            case ["generator", state]:
                value = np.random.default_rng()
                value.bit_generator.state = state
            case ["tuple", name, parts]:
                value = tuple.__new__(_class_of(name) if name else tuple, map(self.build, parts))
            case ["objects", parts]:
                value = self._note(np.empty(len(parts), dtype=object))
                value[:] = list(map(self.build, parts))
            case ["array", dtype, shape, order]:
                data = self._arrays.read(math.prod(shape) * np.dtype(dtype).itemsize)
                value = self._note(np.frombuffer(data, dtype).reshape(shape, order=order).copy(order))
            case ["list" | "deque" as kind, maxlen, parts]:
                value = self._note([] if kind == "list" else deque(maxlen=maxlen))
                value.extend(map(self.build, parts))
            case ["set", _, parts]:
                value = self._note(set())
                value.update(map(self.build, parts))
            case ["dict", pairs]:
                value = self._note({})
                value.update((self.build(key), self.build(part)) for key, part in pairs)
            case ["object", name, attributes]:
                value = self._note(object.__new__(_class_of(name)))
                for attribute, part in attributes.items():
                    object.__setattr__(value, attribute, self.build(part))
            case _:
                raise ValueError("A snapshot holds an unknown kind of value.")
        return value

    def _note(self, value: Any) -> Any:
        self._seen.append(value)
        return value


def _name_of(kind: type) -> str:
    return f"{_check_own(kind.__module__)}:{kind.__name__}"


def _class_of(name: str) -> Any:
    module, _, attribute = name.partition(":")
    kind = getattr(import_module(_check_own(module)), attribute)
    _check_own(kind.__module__)  # a module also holds what it has imported
    return kind


def _check_own(module: str) -> str:
    if not module.startswith(tuple(f"tidy_lab.{package}." for package in PACKAGES)):
        raise ValueError(f"A snapshot holds plain data and tidy_lab's own objects, and nothing from {module}.")
    return module
