"""A binary max-heap of integers in two arrays, for use inside kernels."""

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.kernel import inline_kernel


@inline_kernel
def push_heap(priorities: NDArray[np.float64], items: NDArray[np.int64], size: int, priority: float, item: int) -> int:
    """Add `item` to a heap of `size` items, and return the new size."""
    index = size
    while index > 0 and priorities[(index - 1) >> 1] < priority:
        parent = (index - 1) >> 1
        priorities[index], items[index] = priorities[parent], items[parent]
        index = parent
    priorities[index], items[index] = priority, item
    return size + 1


@inline_kernel
def pop_heap(priorities: NDArray[np.float64], items: NDArray[np.int64], size: int) -> int:
    """Remove the maximum, and return the new size."""
    replace_heap_top(priorities, items, size - 1, priorities[size - 1], items[size - 1])
    return size - 1


@inline_kernel
def replace_heap_top(
    priorities: NDArray[np.float64], items: NDArray[np.int64], size: int, priority: float, item: int
) -> None:
    index = 0
    while 2 * index + 1 < size:
        child = 2 * index + 1
        child += child + 1 < size and priorities[child + 1] > priorities[child]
        if priorities[child] <= priority:
            break
        priorities[index], items[index] = priorities[child], items[child]
        index = child
    priorities[index], items[index] = priority, item
