"""Values of `term` that more than one layer spells."""


def plain(number: float) -> str:
    """A declared number as its author would write it, with no digit lost."""
    return repr(float(number)).removesuffix(".0")


def at_threshold(threshold: float) -> str:
    return f"threshold={plain(threshold)}"


def at_prevalence(prevalence: float) -> str:
    return f"prevalence={plain(prevalence)}"


def of_class(code: str) -> str:
    return f"class={code}"
