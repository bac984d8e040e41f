"""How far two classifications of the same rows agree, and whether class probabilities are calibrated."""

from dataclasses import dataclass

import numpy as np

from ..sample import Floats, Ints


def cross_table(first: Ints, second: Ints, shape: tuple[int, int]) -> Ints:
    return np.bincount(first * shape[1] + second, minlength=shape[0] * shape[1]).reshape(shape)


def adjusted_rand(table: Ints) -> float:
    """ARI = (Σ C(nᵢⱼ,2) − E) / (½[Σ C(aᵢ,2) + Σ C(bⱼ,2)] − E), where E = Σ C(aᵢ,2) Σ C(bⱼ,2) / C(n,2).

    It is 0 where neither classification divides the rows. Source: Hubert and Arabie 1985.

    >>> round(adjusted_rand(np.array([[2, 0, 0], [0, 1, 1]])), 3)
    0.571
    """
    cells, rows, columns, total = (
        float((counts * (counts - 1.0)).sum())
        for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum(keepdims=True))
    )
    expected = rows * columns / max(total, 1.0)
    room = (rows + columns) / 2 - expected
    return (cells - expected) / room if room > 0 else 0.0


def normalised_mutual_information(table: Ints) -> float:
    """NMI = I(A; B) / the mean of H(A) and H(B). Source: Vinh, Epps and Bailey 2010.

    >>> round(normalised_mutual_information(np.array([[2, 0, 0], [0, 1, 1]])), 3)
    0.8
    """
    both = _entropy(table.sum(axis=0)) + _entropy(table.sum(axis=1))
    return min(2 * mutual_information(table) / both, 1.0) if both > 0 else 0.0


def mutual_information(table: Ints) -> float:
    return max(_entropy(table.sum(axis=0)) + _entropy(table.sum(axis=1)) - _entropy(table), 0.0)


def _entropy(counts: Ints) -> float:
    shares = counts[counts > 0] / counts.sum()
    return -float(shares @ np.log(shares))


def partners(table: Ints) -> Ints:
    """For each column, the row that the Hungarian method pairs it with, or -1.

    The table need not be square. Classes that share no patient are not a pair.
    """
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(table, maximize=True)
    partner = np.full(table.shape[1], -1)
    partner[columns] = np.where(table[rows, columns] > 0, rows, -1)
    return partner


@dataclass(frozen=True)
class Bins:
    """Bins of the top class's probability, closed on the right."""

    edges: Floats
    by_quantile: bool

    @classmethod
    def of(cls, confidence: Floats, count: int, by_quantile: bool) -> "Bins":
        """Bins of equal size, unless ties make two edges equal; otherwise of equal width."""
        even = np.linspace(0, 1, count + 1)
        edges = np.concatenate([[0.0], np.quantile(confidence, even[1:-1]), [1.0]])
        return cls(edges, True) if by_quantile and (np.diff(edges) > 0).all() else cls(even, False)

    def totals(self, confidence: Floats, agrees: Floats) -> tuple[Ints, Floats, Floats]:
        """Each bin's rows, summed probability and agreements."""
        place, count = np.searchsorted(self.edges[1:-1], confidence), len(self.edges) - 1
        expected, observed = (np.bincount(place, values, count).astype(float) for values in (confidence, agrees))
        return np.bincount(place, minlength=count), expected, observed


@dataclass(frozen=True)
class Agreement:
    """Transferred class probabilities, held against the classes of another fit to the same rows."""

    posterior: Floats
    labels: Ints
    """Each row's transferred class."""
    table: Ints
    aligned: Ints
    """Each row's other class, as the transferred class that it is paired with, or -1."""

    @classmethod
    def of(cls, posterior: Floats, other: Ints, classes: int) -> "Agreement":
        labels = posterior.argmax(axis=1)
        table = cross_table(labels, other, (posterior.shape[1], classes))
        return cls(posterior, labels, table, partners(table)[other])

    def brier_terms(self) -> Floats:
        """(pₖ − [class is k])² for each row and class. The Brier score is their mean."""
        terms: Floats = (self.posterior - (self.aligned[:, None] == np.arange(len(self.table)))) ** 2
        return terms

    def reliability(self, bins: Bins) -> tuple[Ints, Floats, Floats]:
        return bins.totals(
            self.posterior[np.arange(len(self.labels)), self.labels], 1.0 * (self.labels == self.aligned)
        )

    def confirmed(self) -> Floats:
        """For each transferred class, the share of its rows that the other fit keeps in it. NaN if it has none."""
        sizes = self.table.sum(axis=1)
        kept = np.bincount(self.labels, self.labels == self.aligned, len(sizes))
        shares: Floats = kept / np.where(sizes > 0, sizes, np.nan)
        return shares

    def scores(self, bins: Bins) -> dict[str, float]:
        """Matched accuracy = the share of rows whose two classes are partners. Brier = the mean of `brier_terms`.

        ECE = Σ over bins of |summed probability − agreements| / n.
        Source: Kuhn 1955; Brier 1950; Naeini and others 2015.

        >>> posterior = np.array([[0.9, 0.1], [0.9, 0.1], [0.9, 0.1], [0.1, 0.9]])
        >>> scores = Agreement.of(posterior, np.array([0, 0, 1, 1]), 2).scores(Bins(np.array([0.0, 1.0]), False))
        >>> [round(scores[name], 3) for name in ("matched_accuracy", "class_brier", "class_ece")]
        [0.75, 0.21, 0.15]
        """
        counts, expected, observed = self.reliability(bins)
        return {
            "ari": adjusted_rand(self.table),
            "nmi": normalised_mutual_information(self.table),
            "matched_accuracy": float(observed.sum() / counts.sum()),
            "class_brier": float(self.brier_terms().mean()),
            "class_ece": float(np.abs(expected - observed).sum() / counts.sum()),
        }
