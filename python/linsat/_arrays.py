"""Arguments that DLPack cannot carry as they are. The native module calls this for them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# For the kind of an argument's type, the kinds of Python number that lose no meaning in it.
_ACCEPTED = {"b": "b", "i": "biu", "u": "biu", "f": "biuf"}
_KINDS = {bool: "b", int: "i", float: "f"}


def portable(value: Any, dtype: str) -> tuple[NDArray[Any], bool]:
    """`value` as an array that NumPy can export, and whether that holds the bits of `bf16`.

    Python's numbers and lists have no width, and take `dtype`. Anything else keeps its own type.
    """
    kind = _KINDS.get(type(value))
    if kind is None and isinstance(value, list | tuple):
        found = np.asarray(value)
        kind = found.dtype.kind if found.size else "b"
    if kind is not None:
        wanted = np.dtype(dtype)
        if kind not in _ACCEPTED[wanted.kind]:
            raise ValueError(f"expected {dtype}, found {np.asarray(value).dtype}")
        # Arrays inside a list would wrap around where Python's integers raise an error.
        return np.array(value if type(value) in _KINDS else _plain(value), wanted), False

    if isinstance(value, np.ndarray) and np.any(getattr(value, "mask", False)):
        raise ValueError("the array is masked; give it `filled`")
    array = np.asarray(value)
    if array.dtype.kind not in _ACCEPTED:
        # The type of `ml_dtypes`, which JAX uses too.
        if array.dtype.name == "bfloat16" and array.dtype.isnative:
            return np.asarray(array.view(np.uint16), order="C"), True
        what = f"an array of {array.dtype}" if array.ndim else type(value).__name__
        raise ValueError(f"expected an array of {dtype}, found {what}")
    return np.asarray(array, array.dtype.newbyteorder("="), order="C"), False


def _plain(values: Any) -> Any:
    """Nested lists with nothing but Python's own numbers in them."""
    if isinstance(values, list | tuple):
        return [_plain(it) for it in values]
    return values if type(values) in _KINDS else np.asarray(values).tolist()
