"""Proposes the outcome, or several findings, and its kind."""

import re
from collections.abc import Sequence

from reportgen.data.times import DAYS_IN, unit_of_time
from reportgen.errors import InputError, Problem, listing, suggestion
from reportgen.spec.starter import Keys
from reportgen.spec.yaml_writing import Noted
from reportgen.tools.codes import NO_WORDS, YES_WORDS, fold, named, words_of

from . import names
from .profile import Profile
from .survey import FEW_LEVELS, Survey

_NAME = "What the report's sentences call it, as in acute cholecystitis. The default is the column's name."
_HORIZON = re.compile(r"(?:^| )(\d+) ?([a-z]+)?(?: |$)")


def findings(survey: Survey) -> dict[str, list[Profile]]:
    """The columns of two levels that have predictions named after them, as effusion has score_effusion."""
    found = {}
    for one in survey.free:
        if len(one.levels) == 2 and not named(one.name, names.PREDICTION) and (stem := finding_name(one.name)):
            found[one.name] = [each for each in survey.named(re.escape(stem)) if _is_output(each)]
    for name, outputs in found.items():
        # score_pleural_effusion is about pleural_effusion, if there is such a column beside effusion.
        longer = [other for other in found if other != name and named(other, re.escape(finding_name(name)))]
        outputs[:] = [one for one in outputs if not any(named(one.name, re.escape(finding_name(o))) for o in longer)]
    return {name: outputs for name, outputs in found.items() if outputs}


def finding_name(header: str) -> str:
    return " ".join(word for word in words_of(header).split() if not re.fullmatch("label|true|truth|gt|y", word))


def several_findings(survey: Survey, columns: Sequence[str]) -> list[Keys]:
    found = list(map(survey.column, columns))
    survey.take(found)
    return [{"column": one.name, **_codes(survey, one, None)} for one in found]


def one_outcome(survey: Survey, column: str | None, positive: str | None) -> tuple[Keys, Profile | None]:
    found = survey.column(column) if column else _outcome_column(survey)
    keys: Keys = {"name": Noted(None, _NAME)}
    if found is None:
        doubt = "Which column holds the outcome is not clear. Name it, and its positive code."
        return keys | {"column": survey.left_open(doubt), "positive": None}, None
    survey.take([found])
    if _is_measurement(found) and not positive:
        return keys | {"kind": "continuous", "column": found.name}, found
    keys["column"] = Noted(found.name, found.levels_seen)
    if not positive and len(found.levels) > 2 and _predicts_classes(survey, found):
        return keys | _classes(survey, found), found
    if follow_up := _follow_up(survey, found):
        return {"kind": "time_to_event"} | keys | _event_codes(survey, found, positive) | follow_up, found
    return keys | _codes(survey, found, positive), found


def class_columns(survey: Survey, levels: Sequence[str]) -> list[dict[str, Profile]]:
    """For each model, the column of every class: p_a, p_b and p_c, or .pred_No and .pred_Yes."""
    by_model: dict[str, dict[str, Profile]] = {}
    for one in filter(_is_output, survey.free):
        for level in sorted(levels, key=len, reverse=True):
            rest, times = re.subn(rf"\b{re.escape(words_of(level) or level)}\b", "", words_of(one.name), count=1)
            if times:
                by_model.setdefault(rest.strip(), {})[level] = one
                break
    return [{level: found[level] for level in levels} for found in by_model.values() if len(found) == len(levels)]


def class_labels(survey: Survey, outcome: Profile) -> list[Profile]:
    """The columns that may hold a predicted class: by their name, or else because they use the outcome's own words."""
    levels = set(map(fold, outcome.levels))
    alike = [one for one in survey.free if one is not outcome and one.levels and set(map(fold, one.levels)) <= levels]
    # Unrelated columns share numbers, and yes, no and unknown.
    has_own_words = not outcome.range and not (levels.intersection(YES_WORDS) and levels.intersection(NO_WORDS))
    by_name = [one for one in alike if named(one.name, names.PREDICTION)]
    found = by_name or [one for one in alike if has_own_words and len(one.levels) > 2]
    return found if any(len(one.levels) > 2 for one in found) else []


def horizon_of(header: str, unit: str | None) -> tuple[str, bool] | None:
    """The horizon that a name such as risk_5y gives in the unit of follow-up, and whether both units are known."""
    if not (found := _HORIZON.search(words_of(header))) or not int(found[1]):
        return None
    own = "months" if found[2] == "m" else unit_of_time(found[2])
    if own and unit:
        horizon = int(found[1]) * DAYS_IN[own] / DAYS_IN[unit]
        # Follow-up that is cut off at five years ends on day 1,826, and would fall short of 1,826.25.
        return f"{int(horizon) if unit == 'days' and horizon > 1 else horizon:g}", True
    return found[1], False


def _is_output(column: Profile) -> bool:
    return column.is_risk or (column.distinct > 2 and bool(column.range) and named(column.name, names.PREDICTION))


def _is_measurement(column: Profile) -> bool:
    return bool(column.range) and not 0 < len(column.levels) <= FEW_LEVELS


def _outcome_column(survey: Survey) -> Profile | None:
    unpredicted = [one for one in survey.free if not named(one.name, f"{names.PREDICTION}|{names.MODEL}")]
    coded = [one for one in unpredicted if 1 < len(one.levels) <= FEW_LEVELS]
    others = [one for one in coded if not named(one.name, names.DESCRIBING)]
    predicted = findings(survey)
    # What a column of predictions is named after says more than the outcome's own name.
    by_classes = [one for one in coded if not one.range and class_columns(survey, one.levels)]
    by_name = (
        (by_classes if len(by_classes) == 1 else [])
        or [one for one in coded if named(one.name, names.OUTCOME) or one.name in predicted]
        or [one for one in unpredicted if _is_measurement(one) and named(one.name, names.OUTCOME)]
        or [one for one in others if named(one.name, f"{names.LESSER_OUTCOME}|{names.CENSORING}")]
    )
    likely = (
        by_name
        or [one for one in coded if _predicts_classes(survey, one) and len(one.levels) > 2]
        or [one for one in others if len(one.levels) == 2]
    )
    is_plain = len(by_name) == 1 and (
        by_name == by_classes
        or by_name[0].name in predicted
        or named(by_name[0].name, rf"^(({names.OUTCOME}|{names.STATUS}) ?)+$")
    )
    rivals = [one for one in others if one not in likely and named(one.name, names.LESSER_OUTCOME)]
    if is_plain and (not rivals or named(likely[0].name, "outcome|truth|true|label|reference|target|y")):
        return likely[0]
    if answer := survey.asked("Which column holds the outcome?", likely + [one for one in coded if one not in likely]):
        return answer
    if likely:
        further = [one.name for one in likely[1:] + rivals]
        also = f" It could also be {listing(further)}." if further else ""
        survey.guess("outcome.column", f"Is {likely[0].name!r} the outcome, as the reference standard gave it?{also}")
    return likely[0] if likely else None


def _predicts_classes(survey: Survey, outcome: Profile) -> bool:
    return bool(class_columns(survey, outcome.levels) or class_labels(survey, outcome)) or any(
        len(one.items) == len(outcome.levels) for one in survey.free
    )


def _classes(survey: Survey, outcome: Profile) -> Keys:
    levels = list(outcome.levels)
    if all(fold(level) in names.ORDERED_WORDS for level in levels):
        levels.sort(key=lambda level: names.ORDERED_WORDS.index(fold(level)))
    elif not (outcome.range and named(outcome.name, "grade|stage|severity|level|score")):
        return {"kind": Noted("multiclass", "Write `ordinal` if the classes run from low to high."), "classes": levels}
    survey.guess("outcome.kind", f"Do the classes run from low to high as {listing(levels)}?")
    return {"kind": Noted("ordinal", "Write `multiclass` if the classes have no order."), "classes": levels}


def _follow_up(survey: Survey, status: Profile) -> Keys:
    times = [one for one in survey.named(names.TIME) if one.is_duration or _could_be_time(one)]
    keys: Keys = {}
    if times:
        unit = "days" if times[0].is_duration else next(filter(None, map(_unit_word, times[0].words)), None)
        keys, used = {"time": times[0].name}, times
    else:
        starts, ends = (
            [one for one in survey.named(w) if survey.holds_dates(one)] for w in (names.BEGINNING, names.END)
        )
        if not starts or not ends or starts[0] is ends[0]:
            return {}
        keys, used, unit = {"start": starts[0].name, "time": ends[0].name}, ends[:1], "days"
    survey.take(used)
    if len(times) != 1 or not named(status.name, f"{names.STATUS}|{names.CENSORING}"):
        span = f"{keys['start']!r} to {keys['time']!r}" if "start" in keys else repr(keys["time"])
        survey.guess("outcome.time", f"Is {span} the follow-up, until the event in {status.name!r} or until censoring?")
    unit_note = "The unit of follow-up and of the horizon, such as years."
    return keys | {"unit": Noted(unit, unit_note), "horizon": _horizons(survey, unit)}


def _could_be_time(column: Profile) -> bool:
    return bool(column.range and column.range[0] >= 0 and column.distinct > 4) and not (
        column.is_risk and named(column.name, f"{names.SURVIVAL}|{names.PREDICTION}")
    )


def _unit_word(word: str) -> str | None:
    return unit_of_time(word) if len(word) > 1 else None


def _horizons(survey: Survey, unit: str | None) -> Noted | list[str]:
    risks = [one.name for one in survey.free if one.is_risk]
    # Beside a column named as a risk, x1 and x2 are features that happen to lie between 0 and 1.
    risks = [name for name in risks if named(name, f"{names.PREDICTION}|{names.SURVIVAL}")] or risks
    found = list(filter(None, (horizon_of(name, unit) for name in risks)))
    horizons = sorted({horizon for horizon, _ in found}, key=float)
    if not 0 < len(horizons) <= FEW_LEVELS:
        return survey.left_open("For what time are the risks predicted? Write it after `horizon`.")
    if not all(is_sure for _, is_sure in found):
        survey.guess("outcome.horizon", f"Are the risks those by {' and '.join(horizons)}, in the unit of follow-up?")
    return horizons


def _event_codes(survey: Survey, status: Profile, positive: str | None) -> Keys:
    if not positive and status.levels == ("0", "1", "2"):
        survey.guess("outcome.competing", f"In {status.name!r}, is 0 censored, 1 the event and 2 a competing event?")
        return {"positive": ["1"], "negative": ["0"], "competing": ["2"]}
    return _codes(survey, status, positive)


def _codes(survey: Survey, outcome: Profile, positive: str | None) -> Keys:
    levels = outcome.levels
    if positive and not survey.table.matches(outcome.name, [positive]).any():
        message = f"no row has {positive!r} in the column {outcome.name!r}"
        raise InputError(Problem(message, suggestion(positive, levels), survey.table.name))
    yes, no = ([level for level in levels if fold(level) in words] for words in (YES_WORDS, NO_WORDS))
    # 1 is not plainly positive beside 2, among 0, 1 and 2, or where it may say that the patient was censored.
    plain = yes and no and (len(levels) == 2 or not outcome.range) and not named(outcome.name, names.CENSORING)
    question = f"Which value of {outcome.name!r} means that the outcome is present?"
    if positive or plain:
        chosen = [positive] if positive else yes
    elif survey.ask and levels:
        chosen = [survey.ask(question, levels)]
    else:
        return {"positive": survey.left_open(f"{question} Write it after `positive`, or use --positive.")}
    rest = [level for level in levels if fold(level) not in map(fold, chosen)]
    no = rest if len(rest) == 1 else [level for level in no if level in rest]
    if unplaced := [level for level in rest if level not in no]:
        survey.doubts.append(f"List {listing(unplaced)} under `positive`, `negative` or the cohort's `format.missing`.")
    return {"positive": chosen, "negative": no}
