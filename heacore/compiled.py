"""Compiled loops. One may call only those in its own file, since numba's cache misses changes in others.

They release the GIL and are serial, which makes them safe to call from any thread.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit

_BLOCK = 128


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": {"reassoc", "contract", "arcp"},
    }
    try:
        return njit(function, cache=True, **options)
    except RuntimeError:  # A read-only install has nowhere to keep the cache.
        return njit(function, **options)


@compiled
def sum_leaves(
    inputs: np.ndarray,
    roots: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    right: np.ndarray,
    leaves: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add each tree's leaf to `out`. Rows walk in blocks, so that their memory reads overlap."""
    nodes, walking = np.empty(_BLOCK, np.uint32), np.empty(_BLOCK, np.uint32)
    for start in range(0, len(inputs), _BLOCK):
        block, totals = inputs[start : start + _BLOCK], out[start : start + _BLOCK]
        for root in roots:
            for row in range(len(block)):
                nodes[row], walking[row] = root, row
            count = len(block) if feature[root] >= 0 else 0
            while count:
                still = np.uint32(0)
                for i in range(count):
                    at = walking[np.uint32(i)]
                    node = nodes[at]
                    left = np.uint32(block[at, np.uint32(feature[node])] <= threshold[node])
                    node = np.uint32(left * (node + 1) + (1 - left) * right[node])
                    nodes[at], walking[still] = node, at
                    still = np.uint32(still + (feature[node] >= 0))
                count = int(still)
            for row in range(len(block)):
                leaf = right[nodes[row]]
                for column in range(leaves.shape[1]):
                    totals[row, column] += leaves[leaf, column]


@compiled
def largest_overlap(queries: np.ndarray, known: np.ndarray, out: np.ndarray) -> None:
    """For each query, find the most atoms shared with a known alloy (elements × alloys, uint16)."""
    overlap = np.empty(known.shape[1], np.uint16)
    for row in range(len(queries)):
        for j in range(len(overlap)):
            overlap[j] = 0
        for element in range(len(known)):
            amount = queries[row, element]
            amounts = known[element]
            if amount:
                for j in range(len(overlap)):
                    overlap[j] += min(amount, amounts[j])
        best = np.uint16(0)
        for j in range(len(overlap)):
            best = max(best, overlap[j])
        out[row] = best
