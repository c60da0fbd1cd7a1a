"""Treating weights as constants, and noticing when they are no longer.

Dynamo reuses a graph for other instances of a module, and after its weights have changed. A
tensor's version counter misses writes through `.data`, and an inference tensor has none. So each
storage is also marked copy-on-write. Nothing else shares its memory, so PyTorch copies nothing, but
it clears the mark before any write. Some reads clear it too, which a checksum tells apart.
"""

import contextlib
import ctypes
import threading
import weakref
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor

Code = TypeVar("Code")

MAX_INSTANCES = 64
"""How many sets of weights get code of their own: enough for each layer of a deep model."""

MAX_REWRITES = 2
"""Weights that change more often are likely to go on changing, and so become arguments."""

SAMPLES = 8
"""How many elements of a weight are compared in each call, if others can write to its memory."""

_WORDS = {1: "B", 2: "H", 4: "I", 8: "Q"}

_is_marked = torch._C._is_cow_tensor  # type: ignore[attr-defined]
_address = Tensor.const_data_ptr  # type: ignore[attr-defined]


class _Marks:
    """The checksum that each storage had when it was marked. Graphs may share a storage."""

    def __init__(self) -> None:
        self._checksums: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
        self._lock = threading.Lock()
        self._count = 0

    def count(self) -> int:
        """Until this changes, no mark that was cleared has been set again."""
        with self._lock:
            return self._count

    def checksum(self, tensor: Tensor) -> int | None:
        """Marks the tensor's storage and gives its checksum, if PyTorch owns the memory."""
        storage = tensor.untyped_storage()
        with self._lock:
            if not _is_marked(tensor) or storage not in self._checksums:
                with contextlib.suppress(RuntimeError):
                    torch._lazy_clone(tensor.detach())
                if not _is_marked(tensor):
                    return None
                self._count += 1
                start = _address(tensor) - tensor.storage_offset() * tensor.element_size()
                self._checksums[storage] = zlib.crc32(_bytes(start, storage.nbytes()))
            return self._checksums[storage]


_marks = _Marks()


def _bytes(address: int, count: int) -> memoryview:
    return memoryview((ctypes.c_char * count).from_address(address)).cast("B")


def _samples(tensor: Tensor) -> memoryview:
    """A live view of some of the tensor's memory, which is taken without clearing the mark."""
    span = 1 + sum((n - 1) * step for n, step in zip(tensor.shape, tensor.stride(), strict=True))
    memory = _bytes(_address(tensor), span * tensor.element_size())
    elements = memory.cast(_WORDS[tensor.element_size()])  # type: ignore[call-overload]
    return elements[:: span // SAMPLES | 1]


class _Watch:
    """Tells whether some tensors still hold what they did. It keeps none of them alive."""

    def __init__(self, tensors: Sequence[Tensor]) -> None:
        self._addresses = list(map(_address, tensors))
        # While the memory lives, no other tensor can come to lie at these addresses.
        self._storages = [tensor.untyped_storage() for tensor in tensors]
        self._checksums = list(map(_marks.checksum, tensors))
        self._remember(tensors)

    def _remember(self, tensors: Sequence[Tensor]) -> None:
        self._count = _marks.count()
        self._marked = list(map(_is_marked, tensors))
        # Memory that NumPy, a file or another process shares can change and keep its mark.
        shared = [
            at
            for at, storage in enumerate(self._storages)
            if not self._marked[at] or not storage.resizable()
        ]
        self._counted = [at for at in shared if not tensors[at].is_inference()]
        self._samples = [_samples(tensors[at]) for at in shared if tensors[at].numel()]
        self._stamp = self._read_stamp(tensors)

    def _read_stamp(self, tensors: Sequence[Tensor]) -> tuple[list[int], list[bytes]]:
        versions = [tensors[at]._version for at in self._counted]
        return versions, list(map(memoryview.tobytes, self._samples))

    def holds(self, tensors: Sequence[Tensor]) -> bool:
        if list(map(_address, tensors)) != self._addresses:
            return False
        if self._read_stamp(tensors) != self._stamp:
            return False
        # In this order, since another thread may be setting a mark again.
        if list(map(_is_marked, tensors)) == self._marked and self._count == _marks.count():
            return True
        if list(map(_marks.checksum, tensors)) != self._checksums:
            return False
        self._remember(tensors)
        return True


@dataclass
class _Instance(Generic[Code]):
    code: Code
    watch: _Watch | None
    """`None` if the code takes the weights as arguments."""
    rewrites: int
    references: list[Any]
    """Weak ones, which discard this when a weight dies."""


class Specializations(Generic[Code]):
    """The code of one graph for each set of weights that it has met."""

    def __init__(
        self, weights: Sequence[int], compile: Callable[[Sequence[Any], Sequence[int]], Code]
    ) -> None:
        """`compile` takes arguments, and the places of those that become constants."""
        self._weights, self._compile = weights, compile
        self._instances: dict[tuple[int, ...], _Instance[Code]] = {}
        self._instance_count = 0
        self._general: Code | None = None

    def select(self, args: Sequence[Any]) -> Code:
        """Code that is right for these arguments, which is compiled if need be."""
        tensors = [args[at] for at in self._weights]
        key = tuple(map(id, tensors))
        known = self._instances.get(key)
        if known and (known.watch is None or known.watch.holds(tensors)):
            return known.code
        if not known and self._instance_count == MAX_INSTANCES:
            return self._general_code(args)
        self._instance_count += known is None
        rewrites = known.rewrites + 1 if known else 0
        if rewrites > MAX_REWRITES:
            code, watch = self._general_code(args), None
        else:
            # First, so that it sees what another thread writes during the compilation.
            watch = _Watch(tensors)
            code = self._compile(args, self._weights)
        instances = self._instances
        references = [weakref.ref(tensor, lambda _: instances.pop(key, None)) for tensor in tensors]
        instances[key] = _Instance(code, watch, rewrites, references)
        return code

    def _general_code(self, args: Sequence[Any]) -> Code:
        if self._general is None:
            self._general = self._compile(args, [])
        return self._general
