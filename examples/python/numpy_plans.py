"""Runs plans on NumPy arrays, through DLPack and with no copy, and checks them against NumPy.

Usage: python numpy_plans.py LIBRARY, where LIBRARY is built from binding.cpp.
"""

import ctypes
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

SUM, MAX, MEAN = 0, 3, 5  # as in reduce_op

capsule_pointer = ctypes.pythonapi.PyCapsule_GetPointer
capsule_pointer.argtypes = [ctypes.py_object, ctypes.c_char_p]
capsule_pointer.restype = ctypes.c_void_p


class Plans:
    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)

    def reduce(self, op: int, x: NDArray[Any], axis: int) -> NDArray[np.float64]:
        shape = list(x.shape)
        shape[axis] = 1
        result = np.empty(shape)
        self.call("example_reduce", op, x, result)
        return result.squeeze(axis)

    def softmax(self, x: NDArray[Any], axis: int) -> NDArray[Any]:
        result = np.empty_like(x)
        self.call("example_softmax", axis, x, result)
        return result

    def scatter_add(self, target: NDArray[Any], axis: int, index: NDArray[Any], updates: NDArray[Any]) -> None:
        self.call("example_scatter_add", axis, target, index, updates)

    def call(self, name: str, number: int, *arrays: NDArray[Any]) -> None:
        # The library only borrows the tensors, so the capsules must outlive the call, and then free them.
        capsules = [array.__dlpack__(max_version=(1, 0)) for array in arrays]
        tensors = [ctypes.c_void_p(capsule_pointer(capsule, b"dltensor_versioned")) for capsule in capsules]
        function = self.library[name]
        function.restype = ctypes.c_char_p
        if message := function(number, *tensors):
            raise ValueError(message.decode())


def main() -> None:
    plans = Plans(sys.argv[1])
    random = np.random.default_rng(1)
    x = random.standard_normal((40, 50), dtype=np.float32)

    for array in (x, x.T, x[::-1, ::2], x.astype(np.float16), (10 * x).astype(np.int8)):
        exact = array.astype(np.float64)
        np.testing.assert_allclose(plans.reduce(SUM, array, 0), exact.sum(0), atol=1e-4)
        np.testing.assert_allclose(plans.reduce(MEAN, array, 1), exact.mean(1), atol=1e-5)
        np.testing.assert_array_equal(plans.reduce(MAX, array, 1), exact.max(1))

    powers = np.exp(x.astype(np.float64))
    np.testing.assert_allclose(plans.softmax(x, -1), powers / powers.sum(-1, keepdims=True), rtol=1e-5)

    rows = random.integers(-5, 5, size=40)
    totals, expected = np.zeros((5, 50), np.float32), np.zeros((5, 50))
    plans.scatter_add(totals, 0, rows, x)
    np.add.at(expected, rows, x)
    np.testing.assert_allclose(totals, expected, atol=1e-5)

    rows[7] = 5
    with np.testing.assert_raises_regex(ValueError, r"index\[7\] is 5"):
        plans.scatter_add(totals, 0, rows, x)
    print("The plans agree with NumPy.")


if __name__ == "__main__":
    main()
