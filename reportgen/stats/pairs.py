"""Weighted counts of ordered pairs, in n log n time."""

from dataclasses import dataclass

import numpy as np

from .sample import Floats, Ints, Mask


@dataclass(frozen=True)
class PairSums:
    """For each row, the summed weight of the pairs in which it is the earlier and the later member."""

    as_earlier: Floats
    as_later: Floats


def dense_ranks(values: Floats) -> Ints:
    """0, 1, 2 and so on in order of size, with equal values sharing a rank."""
    return np.unique(values, return_inverse=True)[1]


def all_pairs(slot: Ints, earlier: Floats, later: Floats) -> PairSums:
    """Pairs i, j with slot i < slot j, each weighing earlier[i] × later[j]."""
    before, after = (np.bincount(slot, side).astype(float, copy=False) for side in (earlier, later))
    return PairSums(earlier * _sums_before(after[::-1])[-2::-1][slot], later * _sums_before(before)[slot])


def concordant_pairs(slot: Ints, rank: Ints, earlier: Floats, later: Floats) -> PairSums:
    """Those of `all_pairs` in which the earlier row has the higher rank, and half of those that tie."""
    n = len(slot)
    # A slot's rows stand in rising rank, and a rank's in rising slot, so that no tie counts as a descent.
    by_rank = np.argsort(rank * (slot.max() + 1) + slot)
    slot, rank, earlier, later = slot[by_rank], rank[by_rank], earlier[by_rank], later[by_rank]
    lower_after, higher_before = _descents(np.sort(slot * n + np.arange(n)) % n, rank, earlier, later)

    new_rank = np.diff(rank, prepend=-1) != 0
    rank_start, rank_end = _runs(new_rank)
    cell_start, cell_end = _runs(new_rank | (np.diff(slot, prepend=-1) != 0))
    earlier_sums, later_sums = _sums_before(earlier), _sums_before(later)
    sums = PairSums(np.empty(n), np.empty(n))
    sums.as_earlier[by_rank] = earlier * (lower_after + (later_sums[rank_end] - later_sums[cell_end]) / 2)
    sums.as_later[by_rank] = later * (higher_before + (earlier_sums[cell_start] - earlier_sums[rank_start]) / 2)
    return sums


def _descents(sequence: Ints, rank: Ints, earlier: Floats, later: Floats) -> tuple[Floats, Floats]:
    """For each value of a permutation, the weight of the lower values after it and the higher ones before it.

    A radix sort from the top bit: each pass splits every block into its low and high half, keeping their
    order, and one cumulative sum for each half counts the pairs that this bit decides. The values of one `rank`
    already rise, so a block that holds no other is dropped.
    """
    n, bits = len(sequence), max(len(sequence) - 1, 1).bit_length()
    padding = (1 << bits) - n
    values = np.concatenate([sequence, np.arange(n, n + padding)])
    earlier, later = np.pad(earlier, (0, padding)), np.pad(later, (0, padding))
    lower_after, higher_before = np.zeros(n + padding), np.zeros(n + padding)
    rank = np.pad(rank, (0, padding), mode="edge")
    for bit in reversed(range(bits)):
        half = 1 << bit
        least = values[:: 2 * half] & -2 * half
        if not (mixed := rank[least] != rank[least + 2 * half - 1]).all():
            values = values.reshape(-1, 2 * half).compress(mixed, axis=0).ravel()
        is_high = (values & half) != 0
        low_at, high_at = np.flatnonzero(~is_high), np.flatnonzero(is_high)
        low, high = values[low_at], values[high_at]
        # A value's position, less its count within its own half, is the count of the other half before it.
        count = np.arange(len(low))
        low_sums, high_sums = _sums_before(later[low]), _sums_before(earlier[high])
        np.add.at(lower_after, high, np.repeat(low_sums[half::half], half) - low_sums[high_at - count])
        np.add.at(higher_before, low, high_sums[low_at - count] - np.repeat(high_sums[:-1:half], half))
        values = np.stack([low.reshape(-1, half), high.reshape(-1, half)], axis=1).ravel()
    return lower_after[:n], higher_before[:n]


def _sums_before(values: Floats) -> Floats:
    sums = np.zeros(len(values) + 1)
    np.cumsum(values, out=sums[1:])
    return sums


def _runs(is_first: Mask) -> tuple[Ints, Ints]:
    """The start and the end of the run that each position lies in."""
    edges = np.append(np.flatnonzero(is_first), len(is_first))
    lengths = np.diff(edges)
    return np.repeat(edges[:-1], lengths), np.repeat(edges[1:], lengths)
