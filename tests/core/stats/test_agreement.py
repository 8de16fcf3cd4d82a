import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import cohen_kappa_score, confusion_matrix
from statsmodels.stats.inter_rater import cohens_kappa

from redraft.core.errors import InputError
from redraft.core.stats import agreement as ours
from redraft.core.stats import ratings

FIGURES = [
    ours.exact_agreement,
    ours.cohen_kappa,
    ours.weighted_kappa,
    ours.spearman,
    ours.kendall,
    ours.generosity,
]


def graded(n, levels=(1, 2, 4, 5)):
    random = np.random.default_rng(n)
    person = random.choice(levels, n)
    return np.where(random.random(n) < 0.6, person, random.choice(levels, n)).tolist(), list(person)


@pytest.mark.parametrize("n", [12, 300])
def test_values_match_scikit_learn_with_a_level_unused(n):
    judge, person = graded(n)
    scale = [1, 2, 3, 4, 5]
    assert ours.cohen_kappa(judge, person).value == pytest.approx(cohen_kappa_score(judge, person))
    weighted = cohen_kappa_score(judge, person, labels=scale, weights="quadratic")
    assert ours.weighted_kappa(judge, person).value == pytest.approx(weighted)
    expected = confusion_matrix(person, judge, labels=scale)
    assert np.array_equal(ours.confusion(judge, person, scale).counts, expected)


def test_the_resampled_correlations_are_scipys():
    judge, person = graded(80)
    table = ratings.tabulate([judge, person], ordinal=True)
    for public, resampled, scipys in (
        (ours.spearman, ours._spearman_of, stats.spearmanr),
        (ours.kendall, ours._kendall_of, stats.kendalltau),
    ):
        expected = pytest.approx(scipys(judge, person).statistic)
        assert public(judge, person).value == expected
        assert resampled(table, table.counts[None])[0] == expected


def test_a_large_sample_interval_matches_statsmodels():
    judge, person = graded(2000)
    found, expected = ours.cohen_kappa(judge, person), cohens_kappa(confusion_matrix(judge, person))
    assert (found.low, found.high) == pytest.approx(
        (expected.kappa_low, expected.kappa_upp), abs=0.004
    )


def test_continuous_scores_get_an_interval_of_the_usual_width():
    x, y = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], 3000).T
    found = ours.weighted_kappa(x.tolist(), y.tolist())
    usual = stats.pearsonr(x, y).confidence_interval()
    assert found.high - found.low == pytest.approx(usual.high - usual.low, rel=0.25)


@pytest.mark.parametrize("figure", FIGURES)
def test_ten_agreements_are_not_certainty(figure):
    found = figure([0, 1] * 5, [0, 1] * 5)
    assert found.high - found.low > 0.25


@pytest.mark.parametrize("figure", FIGURES[1:5])
def test_undefined_figures_say_why(figure):
    assert "one class only" in figure([1] * 9, [1] * 9).undefined
    assert "people gave every item" in figure([1] * 8 + [0], [1] * 9).undefined
    assert "too few" in figure([1, None], [0, 1]).undefined


@given(st.lists(st.tuples(*[st.sampled_from([None, math.nan, 0, 1, 2.5])] * 2), max_size=12))
def test_a_figure_is_finite_or_explained_and_ignores_order(rows):
    judge, person = [row[0] for row in rows], [row[1] for row in rows]
    for figure in FIGURES:
        found = figure(judge, person)
        assert found.n == sum(x in (0, 1, 2.5) and y in (0, 1, 2.5) for x, y in rows)
        assert found.undefined if found.value is None else found.low <= found.value <= found.high
        assert figure(judge[::-1], person[::-1]) == found


def test_errors_are_shares_of_what_people_failed_and_passed():
    judge, person = [1, 0, 0, 0, 1, 0, None], [0, 0, 0, 0, 1, 1, 1]
    assert ours.false_pass_rate(judge, person).value == 1 / 4
    assert ours.false_fail_rate(judge, person).value == 1 / 2
    assert ours.false_pass_rate([True], [True]).undefined == "people failed no item"
    assert ours.generosity([5, 4, 3], [3, 3, 3]).value == 1


def test_a_judge_that_passes_everything_has_kappa_zero():
    assert ours.cohen_kappa([1] * 10, [1] * 9 + [0]).value == 0


def test_words_are_nominal_only():
    assert ours.cohen_kappa(["a", "b", "a"], ["a", "b", "a"]).value == 1
    for figure in (ours.weighted_kappa, ours.generosity, ours.false_pass_rate):
        with pytest.raises(InputError, match="'good'"):
            figure(["good", 1], [1, 0])


def test_a_column_of_ids_is_not_a_confusion_matrix():
    with pytest.raises(InputError, match="different grades"):
        ours.confusion(range(1000), range(1000))
