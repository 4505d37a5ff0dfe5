"""K-ary tree hashing (Wu, Li, Chen, Zhu and Zhang, 2018): a labelled graph becomes a set of subtree patterns."""

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]


def traversal_table(labels: Indices, source: Indices, target: Indices, width: int) -> Indices:
    """For each node, the `width` neighbours with the smallest labels. The last row is the dummy that pads them."""
    dummy = len(labels)
    order = np.lexsort((target, labels[target], source))
    source, target = source[order], target[order]
    column = np.arange(len(source)) - np.searchsorted(source, source)
    table = np.full((dummy + 1, width), dummy, np.intp)
    table[source[column < width], column[column < width]] = target[column < width]
    return table


def leaves(table: Indices, level: int) -> Indices:
    """Recursive indexing: for each node, the nodes at the given level of its tree. Level 1 is the node itself."""
    nodes = np.arange(len(table) - 1)[:, None]
    for _ in range(level - 1):
        nodes = table[nodes].reshape(len(nodes), -1)
    return nodes
