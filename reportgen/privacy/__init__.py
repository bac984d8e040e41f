"""A minimum cell size: small counts are hidden, with whatever they could be worked out from."""

from reportgen.results import Results


def suppress(results: Results) -> Results:
    if results.spec.privacy.min_cell_size is None:
        return results
    raise NotImplementedError("being written")
