"""Words for the labels of splits."""

from reportgen.spec import Spec

from ..numbers import percent


def split_title(spec: Spec, label: str) -> str:
    """Any other cohort keeps its name."""
    tests = spec.generalizability
    key, _, value = label.partition("=")
    if tests and (temporal := tests.temporal):
        if key == temporal.scheme == "cutoff":
            return f"After {value}"
        if key == temporal.scheme and temporal.time_test_fraction:
            return f"Latest {percent(temporal.time_test_fraction)}"
        if label.startswith(prefix := f"{temporal.scheme}_window_"):
            return f"Window {label.removeprefix(prefix).partition('_')[0]}"
    if tests and (sites := tests.multisite) and label.startswith(prefix := f"{sites.site_column}="):
        site = label.removeprefix(prefix)
        return site if site[:1].isalpha() else f"{spec.label(sites.site_column)} {site}"
    return label
