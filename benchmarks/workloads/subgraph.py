"""Renumber a subgraph's edges, and reject sampled pairs that are edges already."""

import networkx as nx
import numpy as np

import arrayset as aset


def load() -> tuple[np.ndarray, ...]:
    """NetworkX's graph of Les Miserables characters; the subset and the samples are generated."""
    graph = nx.convert_node_labels_to_integers(nx.les_miserables_graph()).to_directed()
    rng = np.random.default_rng(0)
    nodes = rng.permutation(len(graph))[:40]
    return np.array(graph.edges), nodes, rng.integers(0, len(graph), (200_000, 2))


def with_arrayset(edges: np.ndarray, nodes: np.ndarray, samples: np.ndarray) -> tuple:
    renumbered = aset.index_of(edges, nodes)
    inside = (renumbered[:, 0] >= 0) & (renumbered[:, 1] >= 0)
    existing = aset.Lookup(edges, axis=0)  # a training loop would ask it at every step
    return renumbered[inside], existing.contains(samples, invert=True)


def by_hand(edges: np.ndarray, nodes: np.ndarray, samples: np.ndarray) -> tuple:
    count = max(edges.max(), samples.max()) + 1
    numbers = np.full(count, -1)
    numbers[nodes] = np.arange(len(nodes))
    renumbered = numbers[edges]
    packed = [pairs[:, 0] * count + pairs[:, 1] for pairs in (samples, edges)]
    return renumbered[(renumbered >= 0).all(axis=1)], np.isin(*packed, invert=True)
