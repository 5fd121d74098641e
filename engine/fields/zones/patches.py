"""Patches, the connected cells of one zone: finding them, merging small ones, and outlining."""

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.progress import Progress
from .raster import Raster


def patches_of(cell_zones: Ints) -> tuple[Ints, Ints]:
    """Each cell's patch (−1 if it is in no zone), and each patch's zone."""
    from scipy.ndimage import label

    patches, zones = np.full(cell_zones.shape, -1, np.int32), list[int]()
    for zone in range(cell_zones.max() + 1):
        numbers, count = label(cell_zones == zone)
        np.add(numbers, len(zones) - 1, out=patches, where=numbers > 0)
        zones += [zone] * count
    return patches, np.array(zones, cell_zones.dtype)


def adjacent_pairs(patches: Ints) -> tuple[Ints, Ints]:
    """The pairs of patches that touch, both ways round."""
    count, pairs = int(patches.max()) + 1, []
    for one, other in ((patches[1:], patches[:-1]), (patches[:, 1:], patches[:, :-1])):
        border = (one != other) & (one >= 0) & (other >= 0)
        one, other = one[border].astype(np.int64), other[border].astype(np.int64)
        pairs += [one * count + other, other * count + one]
    return np.divmod(np.unique(np.concatenate(pairs)), count)


def components(one: Ints, other: Ints, count: int) -> Ints:
    """Label the connected components of a graph with `count` nodes and the edges one–other."""
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(one), bool), (one, other)), (count, count))
    return csgraph.connected_components(graph, directed=False)[1]


def merge_small_patches(
    cell_zones: Ints, raster: Raster, memberships: Floats, min_patch: float, progress: Progress
) -> Ints:
    """Let each small patch join the adjacent zone in which its points' membership is highest."""
    from scipy.sparse import coo_array

    patches, zones = patches_of(cell_zones)
    inside, count = patches >= 0, len(zones)
    pairs = patches[inside], raster.nearest[inside]
    cell_counts = coo_array((np.ones(inside.sum()), pairs), (count, len(memberships)))
    votes = cell_counts.tocsr() @ memberships  # patches × zones
    areas, (one, other) = raster.areas(patches, count), adjacent_pairs(patches)
    merged_into: Ints = np.arange(count)
    while True:
        progress.check()
        # The smaller of two neighbors goes first, and may lift the other over the limit.
        rank = np.argsort(np.argsort(areas, kind="stable"))
        moving = areas < min_patch * (1 - 1e-9)
        moving[one[rank[other] < rank[one]]] = False
        if not (edges := moving[one]).any():
            return np.append(zones[merged_into], np.array(-1, zones.dtype))[patches]
        small, beside = one[edges], zones[other[edges]]
        order = np.argsort(votes[small, beside], kind="stable")
        zones[small[order]] = beside[order]  # the best comes last, and so stays
        alike = zones[one] == zones[other]
        joined = components(one[alike], other[alike], len(zones))
        merged_into, one, other = joined[merged_into], joined[one[~alike]], joined[other[~alike]]
        zones, areas = zones[np.unique(joined, return_index=True)[1]], np.bincount(joined, areas)
        votes = np.column_stack([np.bincount(joined, column) for column in votes.T])


def outlines(patches: Ints) -> list[list[Ints]]:
    """Trace each patch's rings, as corners × ix and iy, with the first corner not repeated.

    The outer ring comes first and runs counterclockwise. Where a patch touches itself at a corner,
    the ring turns right, so that a hole is a ring of its own and no ring touches itself.
    """
    padded = np.pad(patches, 1, constant_values=-1)
    width, flat = padded.shape[1], padded.ravel()
    forward = np.array([1, width, -1, -width])  # east, north, west, south
    right, ends = np.roll(forward, 1), np.array([(1, 0), (1, 1), (0, 1), (0, 0)]) - 1
    # An edge is a cell and a heading. The cell is to its left, and another patch to its right.
    inside = np.flatnonzero(flat >= 0)
    index, heading = np.nonzero(np.transpose([flat[inside + k] != flat[inside] for k in right]))
    cell = inside[index]
    ahead, patch = cell + forward[heading], flat[cell]
    turns_right, goes_on = flat[ahead + right[heading]] == patch, flat[ahead] == patch
    following = np.select(
        [turns_right, goes_on],
        [4 * (ahead + right[heading]) + (heading - 1) % 4, 4 * ahead + heading],
        4 * cell + (heading + 1) % 4,
    )
    corners = np.column_stack([cell % width, cell // width]) + ends[heading]
    # A ring has a corner too where its neighbor changes, so that both still meet when reprojected.
    turning = ~goes_on | (flat[ahead + right[heading]] != flat[cell + right[heading]])
    successor = np.searchsorted(4 * cell + heading, following).tolist()
    rings: list[list[Ints]] = [[] for _ in range(patches.max() + 1)]
    for edge in range(len(cell)):  # a patch's first edge is on its outer ring
        walk = []
        while successor[edge] >= 0:
            walk.append(edge)
            successor[walk[-1]], edge = -1, successor[edge]
        if walk:
            rings[patch[edge]].append(corners[walk][turning[walk]])
    return rings
