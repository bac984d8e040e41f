"""No verdict gains by combining what a hospital lost or hid."""

import numpy as np
import pytest

import reportgen

MODEL = {"name": "m", "column": "risk", "kind": "probability", "threshold": 0.3}


def goal(metric="sensitivity", at_least=0.65, **keys):
    return {"models": [MODEL], "claims": [{"metric": metric, "at_least": at_least} | keys]}


def outcome(results):
    (verdict,) = results.claims
    return verdict.verdict, {qualifier.kind for qualifier in verdict.qualifiers}


def test_a_clean_goal_is_decided_as_in_one_run(consortium):
    table = consortium.table()
    assert consortium.combined(table, **goal()).claims == consortium.as_one(table, **goal()).claims


@pytest.mark.parametrize("claim", [{}, {"at": "average_site"}, {"variable": "sex", "level": "F"}])
def test_missing_results_face_the_worst_case(consortium, claim):
    table, keys = consortium.table(), goal(at_least=0.55, **claim) | {"subgroups": [{"column": "sex"}]}
    assert outcome(consortium.combined(table, **keys)) == ("met", set())
    table.loc[(table.y == 1) & (table.index % 3 == 0), "risk"] = np.nan
    combined, whole = consortium.combined(table, **keys), consortium.as_one(table, **keys)
    assert outcome(combined)[0] == outcome(whole)[0] == "inconclusive"
    assert "worst_case" in outcome(combined)[1] & outcome(whole)[1]
    if "level" not in claim:
        assert combined.claims[0].lower == pytest.approx(whole.claims[0].lower)


def test_a_goal_among_those_with_a_result_stays_so(consortium):
    table, keys = consortium.table(), goal() | {"models": [MODEL | {"no_result": "excluded"}]}
    table.loc[:30, "risk"] = np.nan
    assert outcome(consortium.combined(table, **keys)) == ("met", {"with_result"})


@pytest.mark.parametrize("claim", [{}, {"at": "average_site"}])
def test_partial_verification_cannot_meet_a_false_goal(consortium, claim):
    """Most negative results go unverified, which lifts the sensitivity from about 77% to over 90%."""
    table = consortium.table((900, 1000, 800, 950))
    table["y"] = table.y.where((table.risk >= 0.3) | (table.index % 5 == 0))
    combined = consortium.combined(table, **goal(at_least=0.86, **claim))
    assert outcome(combined)[0] != "met"
    assert "corrected" in outcome(combined)[1]
    assert combined.claims[0].estimate == pytest.approx(0.78, abs=0.05)


def test_one_hospitals_qualifier_is_kept(consortium):
    table = consortium.table((900, 1000, 800))
    table["y"] = table.y.where((table.site != "Site 1") | (table.risk >= 0.3) | (table.index % 5 == 0))
    apart = consortium.apart(table, **goal(at_least=0.5))
    assert outcome(apart[0]) == outcome(reportgen.combine(apart)) == ("met", {"corrected"})


def test_results_that_were_never_verified_leave_the_goal_open(consortium):
    table = consortium.table()
    table["y"] = table.y.where((table.site != "Site 1") | (table.risk >= 0.3))
    assert outcome(consortium.combined(table, **goal()))[0] == "inconclusive"
    assert outcome(consortium.combined(table, **goal(at_least=0.3, at="average_site")))[0] == "inconclusive"


def test_a_goal_at_every_site_names_the_one_that_fails(consortium):
    table = consortium.table()
    table.loc[table.site == "Site 2", "risk"] /= 3
    spec = consortium.spec(columns={"site": "site"}, **goal(at_least=0.55, variable="site"))
    combined = reportgen.combine(consortium.apart(table, models=[MODEL]), spec)
    assert combined.claims == reportgen.run(spec, table).claims
    assert [verdict.level for verdict in combined.claims if verdict.verdict == "not_met"] == ["Site 2"]


def test_a_new_site_is_harder_than_the_average_one(consortium):
    table = consortium.table((500,) * 8)
    table["risk"] *= table.site.str[-1].astype(int) / 16 + 0.5
    claims = [{"metric": "sensitivity", "at_least": 0.5, "at": at} for at in ("average_site", "new_site")]
    keys = {"models": [MODEL], "claims": claims}
    combined, whole = consortium.combined(table, **keys), consortium.as_one(table, **keys)
    assert [(verdict.term, verdict.verdict) for verdict in combined.claims] == [
        ("random_effects", "met"),
        ("prediction_interval", "inconclusive"),
    ]
    assert [verdict.lower for verdict in combined.claims] == pytest.approx([verdict.lower for verdict in whole.claims])


def test_one_hospital_leaves_such_a_claim_to_the_consortium(consortium):
    (alone,) = consortium.apart(consortium.table((200,)), **goal(at="new_site"))
    assert str(alone.claims[0].note) == "it is decided when several sites’ results are combined"


def test_a_summary_of_unknown_coverage_takes_no_claim(consortium):
    with pytest.raises(reportgen.InputError, match="not known to keep its level"):
        consortium.as_one(consortium.table(), **goal("brier", 0.1, at="new_site"))


class TestSmallCells:
    KEYS = goal(at_least=0.6) | {"privacy": {"min_cell_size": 5}}

    @staticmethod
    def with_misses(table, misses):
        """Site 1 misses just so many."""
        table = table.copy()
        missed = table.index[(table.site == "Site 1") & (table.y == 1) & (table.risk < 0.3)]
        table.loc[missed[misses:], "risk"] = 0.5
        return table

    def test_the_range_is_the_same_whatever_is_hidden(self, consortium):
        tables = (self.with_misses(consortium.table((300,)), misses) for misses in (1, 2, 4))
        found = [consortium.apart(table, **self.KEYS)[0] for table in tables]
        assert len({results.hidden_counts for results in found}) == 1
        ((least, most, n),) = [(count.least, count.most, count.n) for count in found[0].hidden_counts]
        assert (n - most, n - least) == (1, 4)

    @pytest.mark.parametrize("misses", [1, 4])
    def test_the_interval_covers_that_of_the_true_count(self, consortium, misses):
        table = self.with_misses(consortium.table(), misses)
        combined, whole = consortium.combined(table, **self.KEYS), consortium.as_one(table, **goal(at_least=0.6))
        for key in (("sensitivity",), ("npv",), ("sensitivity", "sites")):
            term = "random_effects" if key[1:] else ""
            ours, theirs = (consortium.row(results, *key, term=term) for results in (combined, whole))
            assert ours.lower - 1e-9 <= theirs.lower < theirs.upper <= ours.upper + 1e-9
            assert ours.numerator is None
        assert consortium.row(combined, "false_negatives").estimate is None
        assert outcome(combined) == ("met", set())

    def test_a_summary_that_lacks_a_hidden_site_carries_no_claim(self, consortium):
        table = self.with_misses(consortium.table(), 1)
        for claim in ({}, {"at": "average_site"}):
            combined = consortium.combined(table, **goal(at_least=0.3, **claim), privacy={"min_cell_size": 2})
            assert outcome(combined)[0] == "inconclusive"
            assert "hide" in str(combined.claims[0].note)


def test_the_share_that_hindsight_kept_is_that_of_one_run(consortium):
    table = consortium.table()
    table.loc[table.index % 4 == 0, "y"] = np.nan
    rules = [{"column": "risk", "comparison": way, "value": at} for way, at in (("above", 0.1), ("below", 0.8))]
    cohort = {"eligibility": {"criteria": [{"description": rule["comparison"], "rule": rule} for rule in rules]}}
    for run in (consortium.combined, consortium.as_one):
        (verdict,) = run(table, cohort=cohort, **goal(at_least=0.6)).claims
        shares = [each.share for each in verdict.qualifiers if each.kind == "selected"]
        assert shares == [pytest.approx(table.risk.between(0.1, 0.8).mean())]


def test_predictions_without_outcomes_count_though_no_site_reached_a_verdict(consortium):
    table, apart = consortium.table(sizes=(150,) * 8).rename_axis("id").reset_index(), []
    has_row = (table.y == 0) | (table.risk >= 0.3) | (table.id % 2 == 0)
    cohort = {"predictions": {"file": "risks", "on": "id"}}
    for name, part in table.groupby("site"):
        tables = {name: part.loc[has_row, ["id", "y"]], "risks": part[["id", "risk"]]}
        apart.append(reportgen.run(consortium.spec(name, cohort, **goal(at_least=0.8)), tables))
    assert {outcome(each)[0] for each in apart} == {"inconclusive"}
    assert outcome(reportgen.combine(apart)) == ("met", {"with_reference"})


def test_sites_whose_corrected_counts_are_hidden_keep_their_weight(consortium):
    table = consortium.table(sizes=(400,) * 6)
    table.loc[table.index % 33 == 0, "y"] = np.nan
    keys = goal(at_least=0.6, at="average_site")
    hidden = consortium.combined(table, privacy={"min_cell_size": 15}, **keys)
    assert outcome(hidden)[0] == outcome(consortium.combined(table, **keys))[0] == "met"
