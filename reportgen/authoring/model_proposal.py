"""Proposes the models: which columns hold their outputs, and of what kind those are."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from reportgen.data.patient_ids import likely_ids
from reportgen.errors import listing
from reportgen.spec.starter import Keys
from reportgen.spec.yaml_writing import Noted, plain
from reportgen.tools.codes import YES_WORDS, fold, named, words_of

from . import names
from .outcome_proposal import class_columns, class_labels, finding_name, findings, horizon_of
from .profile import Profile, profile
from .survey import MOST_PROPOSED, Survey

_THRESHOLD = Noted(None, "The threshold that was fixed beforehand. Without one there is no sensitivity or specificity.")
_MOST_COMPARED = 50


def stacking(survey: Survey) -> tuple[Keys, tuple[str, ...]] | None:
    """The keys of `stacked` and the models' names, if each model has rows of its own."""
    column = next((one for one in survey.columns if named(one.name, names.MODEL) and one.distinct > 1), None)
    if column is None or column.is_risk or column.distinct > min(_MOST_COMPARED, len(survey.table) / 3):
        return None
    models = survey.table.categories(column.name)
    ids = [one.name for one in likely_ids(survey.table)] + [one.name for one in survey.free if one.identifying]
    ids = [name for name in dict.fromkeys(ids) if name != column.name]
    for by in (*combinations(ids, 1), *combinations(ids[:MOST_PROPOSED], 2)):
        cases = pd.DataFrame({name: survey.table.ids(name).codes for name in by})
        if cases.duplicated().any() and not cases.assign(**{"": models.codes}).duplicated().any():
            survey.take([column])
            return {"model": column.name, "by": list(by)}, tuple(models.categories)
    question = f"Are all rows those of one model, although {column.name!r} has {column.distinct} values?"
    survey.guess("stacked", f"{question} If not, name it and the case's id under `stacked`.")
    return None


def for_findings(survey: Survey, outputs: Mapping[str, Sequence[Profile]]) -> list[Keys]:
    by_model: dict[str, dict[str, Profile]] = {}
    for finding, columns in outputs.items():
        for one in columns:
            rest = re.sub(rf"\b{re.escape(finding_name(finding))}\b", "", words_of(one.name), count=1)
            by_model.setdefault(" ".join(rest.split()) or "model", {})[finding] = one
    return [_of_several(survey, name, columns, place) for place, (name, columns) in enumerate(by_model.items())]


def for_outcome(survey: Survey, outcome: Keys, column: Profile | None) -> list[Keys]:
    if "classes" in outcome and column:
        return _for_classes(survey, outcome["classes"], column)
    if len(horizons := plain(outcome.get("horizon")) or ()) > 1:
        return _for_horizons(survey, plain(outcome["unit"]), horizons)
    found = _outputs(survey, column, plain(outcome.get("positive")) or ())
    if not found:
        doubt = "No column looks like a model's output. Name it, and its kind."
        return [{"name": "model", "column": survey.left_open(doubt), "kind": "probability"}]
    if further := [one.name for one in found[MOST_PROPOSED:]]:
        survey.doubts.append(f"Further columns may hold predictions: {listing(further)}.")
    survey.take(found)
    models = []
    for place, one in enumerate(found[:MOST_PROPOSED]):
        keys = {"kind": "value"} if outcome.get("kind") == "continuous" else _kind(survey, one, place)
        models.append({"name": one.name, "column": one.name, **keys})
    return models


def _outputs(survey: Survey, outcome: Profile | None, positive: Sequence[str]) -> list[Profile]:
    usable = [one for one in survey.free if one.range or one.fault or len(one.levels) == 2 or len(one.items) == 2]
    hinted = [one for one in usable if _is_named_output(one)]
    usable = [one for one in usable if one in hinted or not named(one.name, names.DESCRIBING)]
    numeric = [one for one in usable if one.distinct > 2 or one.fault]
    if outcome:
        # Beside score_effusion, score_pneumothorax is about another finding.
        elsewhere = [one for outputs in findings(survey).values() for one in outputs]
        own = [one for one in hinted if (stem := finding_name(outcome.name)) and named(one.name, re.escape(stem))]
        hinted = own or [one for one in hinted if one not in elsewhere] or hinted
    risks = [one for one in numeric if one.is_risk]
    by_name = [one for one in hinted if one in numeric]
    found = _without_complements(survey, by_name or risks or hinted, outcome, positive)
    if found and (by_name or not risks):
        return found
    if not found and (answer := survey.asked("Which column holds the model's output?", numeric or usable)):
        return [answer]
    found = found or (numeric or usable)[-1:]
    if found:
        others = [one.name for one in usable if one not in found]
        also = f" It could also be in {listing(others)}." if others else ""
        survey.guess("models", f"Is a model's output in {listing(one.name for one in found)}?{also}")
    return found


def _is_named_output(column: Profile) -> bool:
    is_survival = column.is_risk and named(column.name, names.SURVIVAL)
    is_time = named(column.name, names.TIME) and not column.is_risk
    return is_survival or (named(column.name, names.PREDICTION) and not is_time)


def _without_complements(
    survey: Survey, found: list[Profile], outcome: Profile | None, positive: Sequence[str]
) -> list[Profile]:
    """Of two columns that sum to one, only the positive class's is a model."""
    others = []
    of_classes = class_columns(survey, outcome.levels) if outcome and positive else []
    for columns in of_classes if outcome and len(outcome.levels) == 2 else ():
        if all(one.is_risk for one in columns.values()) and _sum_to_one(survey, list(columns.values())):
            others += [one for level, one in columns.items() if fold(level) not in map(fold, positive)]
    risks = [one for one in found if one.is_risk and one not in others][:_MOST_COMPARED]
    for first, second in combinations(risks, 2):
        if first not in others and second not in others and _sum_to_one(survey, [first, second]):
            dropped, kept = (second, first) if named(second.name, f"{names.SURVIVAL}|0|no|neg") else (first, second)
            others.append(dropped)
            survey.guess("models", f"Is {kept.name!r} the risk of the outcome, and {dropped.name!r} that of none?")
    survey.take(others)
    return [one for one in found if one not in others]


def _sum_to_one(survey: Survey, columns: Sequence[Profile]) -> bool:
    total = np.sum([survey.table.numbers(one.name) for one in columns], axis=0)
    return bool((~np.isnan(total)).any() and not (np.abs(total - 1) > 0.011 * len(columns)).any())


def _for_classes(survey: Survey, classes: Sequence[str], outcome: Profile) -> list[Keys]:
    models: list[Keys] = []
    for columns in class_columns(survey, classes):
        level, first = next(iter(columns.items()))
        name = " ".join(words_of(first.name).replace(words_of(level), "", 1).split()) or "model"
        models.append(_of_classes(survey, name, columns, len(models)))
    for one in survey.free:
        if len(one.items) == len(classes):
            columns = {
                level: profile(survey.table, item) for level, item in zip(outcome.levels, one.items, strict=True)
            }
            question = f"Do the lists in {one.name!r} run {listing(outcome.levels)}?"
            survey.guess(f"models[{len(models)}].columns", question)
            models.append(_of_classes(survey, one.name, columns, len(models)))
    labels = class_labels(survey, outcome)
    survey.take(labels)
    if not models and (unnamed := [one.name for one in labels if not named(one.name, names.PREDICTION)]):
        survey.guess("models", f"Is a predicted class in {listing(unnamed[:MOST_PROPOSED])}?")
    return models or [{"name": one.name, "column": one.name, "kind": "label"} for one in labels[:MOST_PROPOSED]]


def _of_classes(survey: Survey, name: str, columns: Mapping[str, Profile], place: int) -> Keys:
    survey.take(columns.values())
    keys = {"name": name, "kind": "probability", "columns": {level: one.name for level, one in columns.items()}}
    if all(one.is_risk for one in columns.values()):
        return keys
    survey.guess(f"models[{place}].given_as", f"Does the model {name!r} give logits, before a softmax?")
    return keys | {"given_as": "softmax"}


def _for_horizons(survey: Survey, unit: str | None, horizons: Sequence[str]) -> list[Keys]:
    by_model: dict[str, dict[str, Profile]] = {}
    for one in survey.free:
        if one.is_risk and (found := horizon_of(one.name, unit)) and found[0] in horizons:
            name = re.sub(r" ?\d+( (y|yr|years?|mo|months?|d|days?)\b)?", "", words_of(one.name), count=1)
            by_model.setdefault(name.strip() or "model", {})[found[0]] = one
    return [_of_several(survey, name, columns, place) for place, (name, columns) in enumerate(by_model.items())]


def _of_several(survey: Survey, name: str, columns: Mapping[str, Profile], place: int) -> Keys:
    survey.take(columns.values())
    least_like_a_risk = min(columns.values(), key=lambda one: one.is_risk)
    keys = _kind(survey, least_like_a_risk, place)
    return {"name": name, "columns": {key: one.name for key, one in columns.items()}, **keys}


def _kind(survey: Survey, output: Profile, place: int) -> Keys:
    threshold = {"threshold": _THRESHOLD}
    if output.items:
        survey.guess(f"models[{place}].column", f"Is the second item in {output.name!r} that of the positive class?")
        given_as = {} if profile(survey.table, output.items[1]).is_risk else {"given_as": "softmax"}
        return {"column": output.items[1], "kind": "probability", **given_as, **threshold}
    if output.fault:
        survey.doubts.append(output.fault)
    elif output.range is None or output.distinct <= 2:
        yes = [level for level in output.levels if fold(level) in YES_WORDS]
        return {"kind": "label", "positive": yes or survey.left_open(f"Which value of {output.name!r} is positive?")}
    if output.is_risk and named(output.name, names.SURVIVAL):
        survey.guess(
            f"models[{place}].given_as", f"Is {output.name!r} the chance of no event, and so one minus the risk?"
        )
        return {"kind": "probability", "given_as": "complement", **threshold}
    if named(output.name, names.LOGIT) and not output.is_risk:
        return {"kind": "probability", "given_as": "logit", **threshold}
    in_percent = "%" in output.name or named(output.name, "percent|pct")
    if output.is_risk or (output.fault and named(output.name, names.RISK) and not in_percent):
        return {"kind": Noted("probability", "Write `score` if it only ranks and is no risk."), **threshold}
    low, high = output.range or (0, 100)
    could_be_percent = low >= 0 and high <= 100
    if could_be_percent and in_percent:
        return {"kind": "probability", "percent": "true", **threshold}
    if could_be_percent and named(output.name, names.RISK):
        doubt = f"If {output.name!r} is a risk from 0 to 100, write `kind: probability` and `percent: true`."
        survey.doubts.append(doubt)
    note = "A higher score is taken to mean a more likely outcome. If not, add `direction: lower`."
    return {"kind": Noted("score", note), **threshold}
