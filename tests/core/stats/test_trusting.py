"""Bias, the corrected pass rate, and the verdict on a judge."""

import numpy as np
import pytest
from scipy import stats

from redraft.core.stats.agreement import cohen_kappa
from redraft.core.stats.bias import consistency, length_bias, position_bias
from redraft.core.stats.correction import corrected_rate
from redraft.core.stats.estimate import Estimate, undefined
from redraft.core.stats.rates import rate
from redraft.core.stats.trust import labels_needed, trust


def test_position_bias_counts_items_that_follow_the_order():
    pairs = [("1", "2")] * 12 + [("2", "1")] * 2 + [("1", "1")] * 5 + [("tie", "1"), (None, "1")]
    found = position_bias(*zip(*pairs, strict=True), first="1", second="2")
    assert (found.first_both_times, found.second_both_times) == (12, 2)
    assert (found.consistent, found.lean.value) == (rate(5, 20), 0.5)
    assert found.p_value == pytest.approx(stats.binomtest(12, 14).pvalue)
    assert position_bias([1], [None], 1, 2).lean.undefined


def length_trial(seed, favour):
    """People prefer long outputs too; only `favour` goes beyond that."""
    random = np.random.default_rng(seed)
    length = random.random(150)
    person = random.random(150) < length
    judge = (person ^ (random.random(150) < 0.1)) | (random.random(150) < favour * length**2)
    return length_bias(judge.tolist(), person.tolist(), length.tolist())


def test_length_bias_is_what_peoples_grades_do_not_explain():
    assert np.mean([length_trial(seed, 0).p_value < 0.05 for seed in range(200)]) < 0.07
    assert np.mean([length_trial(seed, 1).correlation.low > 0 for seed in range(20)]) > 0.5


def test_length_bias_says_why_it_is_undefined():
    grades = [0, 1] * 10
    assert "judge's grade" in length_bias(grades, grades, range(20)).correlation.undefined
    assert "length" in length_bias(grades, [1] * 20, [5] * 20).correlation.undefined
    assert "too few" in length_bias([], [], []).correlation.undefined


def test_consistency_counts_items_judged_more_than_once():
    found = consistency([[1, 0, 1, 1], [1, 0, 0, None], [1, None, 1, None]])
    assert (found.unanimous, found.alpha.n) == (rate(2, 3), 3)
    assert consistency([[1, 0]]).unanimous.undefined
    assert consistency([]).unanimous.undefined


def labelled_run(labels=1, unlabelled=1):
    """The judge passes 80%; people pass three in four of those, and none of the rest."""
    judge = ([1] * 16 + [0] * 4) * (labels + unlabelled)
    return judge, ([1] * 12 + [0] * 8) * labels + [None] * 20 * unlabelled


def test_a_generous_judge_is_corrected_with_both_kinds_of_noise():
    found = [corrected_rate(*labelled_run(*sizes)) for sizes in ((1, 9), (10, 0), (10, 500))]
    assert [each.value for each in found] == pytest.approx([0.6] * 3)
    widths = [each.high - each.low for each in found]
    assert widths[0] > widths[1] > widths[2] > 0.1


def test_correction_is_refused_without_labels_to_support_it():
    judge, person = labelled_run()
    assert "it has 5" in corrected_rate(judge, person[:5] + [None] * 35).undefined
    assert "the judge failed" in corrected_rate(judge, person[:16] + [None] * 24).undefined


@pytest.mark.parametrize(
    ("kappa", "verdict", "needed"),
    [
        (Estimate(0.9, 0.85, 0.95, 500), "high", 0),
        (Estimate(0.6, 0.5, 0.7, 200), "some", 0),
        (Estimate(0.9, 0.7, 0.95, 50), "some", 150),
        (Estimate(0.1, 0.0, 0.2, 200), "low", 0),
        (Estimate(0.6, 0.2, 0.9, 30), "cannot_tell", 90),
        (Estimate(0.4, 0.2, 0.6, 30), "cannot_tell", None),
        (Estimate(1.0, 0.5, 1.0, 10), "cannot_tell", 10),
        (undefined("one class only", 50), "cannot_tell", None),
    ],
)
def test_trust_reads_the_interval(kappa, verdict, needed):
    assert trust(kappa) == verdict
    assert labels_needed(kappa) == (needed and pytest.approx(needed, rel=0.02))


def test_about_that_many_more_labels_settle_it():
    judge, person = [1, 0] * 8 + [1, 0] * 2, [1, 0] * 8 + [0, 1] * 2
    first = cohen_kappa(judge, person)
    times = 2 + labels_needed(first) // 20
    assert (trust(first), trust(cohen_kappa(judge * times, person * times))) == (
        "cannot_tell",
        "some",
    )
