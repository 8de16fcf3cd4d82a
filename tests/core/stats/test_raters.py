import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics.agreement import AnnotationTask
from sklearn.metrics import cohen_kappa_score

from redraft.core.stats.raters import (
    compare_judges,
    judge_beside_people,
    krippendorff_alpha,
    majority,
)

# The four observers and twelve units of Krippendorff, "Computing Krippendorff's Alpha-Reliability".
PUBLISHED = [
    [None if grade == "." else int(grade) for grade in observer]
    for observer in ("123321412...", "1233224125.3", ".3332342251.", "12332441251.")
]


def raters(errors, n=200):
    random = np.random.default_rng(0)
    truth = random.integers(1, 4, n)
    return [
        np.where(random.random(n) < e, random.integers(1, 4, n), truth).tolist() for e in errors
    ]


def test_alpha_matches_the_published_example():
    assert krippendorff_alpha(PUBLISHED).value == pytest.approx(0.743, abs=5e-4)
    assert krippendorff_alpha(PUBLISHED, ordinal=True).value == pytest.approx(0.815, abs=5e-4)
    assert krippendorff_alpha(PUBLISHED).n == 11


@pytest.mark.parametrize("ordinal", [False, True])
def test_alpha_with_missing_grades_matches_nltk(ordinal):
    people = raters([0.2, 0.3, 0.4, 0.5], 60)
    people[0][:20], people[1][10:40] = [None] * 20, [None] * 30
    data = [(r, i, g) for r, column in enumerate(people) for i, g in enumerate(column) if g]
    grades = [grade for *_, grade in data]

    def distance(x, y):
        between = sum(min(x, y) <= grade <= max(x, y) for grade in grades)
        return (between - (grades.count(x) + grades.count(y)) / 2) ** 2 if ordinal else x != y

    expected = AnnotationTask(data, distance).alpha()
    assert krippendorff_alpha(people, ordinal).value == pytest.approx(expected)


def test_majority():
    assert majority([1, 0, 1, None]) == 1
    assert majority([0, 0, 1]) == 0
    assert majority([1, 0, None]) is None
    assert majority([None]) is None
    assert majority([5, 2, 1, 4], ordinal=True) == 2


def test_judge_and_people_are_measured_on_the_same_items():
    judge, p, q = raters([0.7, 0.1, 0.1])
    judge[:20], p[20:40] = [None] * 20, [None] * 20
    found = judge_beside_people(judge, [p, q])
    with_p, with_q, people = (
        cohen_kappa_score(x[40:], y[40:]) for x, y in ((judge, p), (judge, q), (p, q))
    )
    assert [each.value for each in found.with_each] == pytest.approx([with_p, with_q])
    assert found.person_with_person.value == pytest.approx(people)
    assert found.gap.value == pytest.approx((with_p + with_q) / 2 - people)
    assert (found.gap.n, found.verdict) == (160, "worse")


def test_a_judge_like_a_person_cannot_be_told_from_one():
    judge, *people = raters([0.2] * 4)
    assert judge_beside_people(judge, people, ordinal=True).verdict == "cannot_tell"
    assert "two people" in judge_beside_people(judge, people[:1]).gap.undefined


@pytest.mark.parametrize("ordinal", [False, True])
def test_the_better_of_two_judges_wins_on_shared_items(ordinal):
    a, b, person = raters([0.6, 0.1, 0])
    a[0] = None
    found = compare_judges(a, b, person, ordinal, clusters=[i // 2 for i in range(200)])
    assert (found.paired.verdict, found.kappa_b.n, found.paired.clusters) == ("better", 199, 100)
    assert found.kappa_b.value > found.kappa_a.value


@given(st.lists(st.tuples(*[st.sampled_from([None, 1, 2, 4])] * 4), max_size=8), st.booleans())
def test_sparse_ratings_give_a_finite_figure_or_a_reason(rows, ordinal):
    judge, *people = ([row[r] for row in rows] for r in range(4))
    beside = judge_beside_people(judge, people, ordinal)
    figures = [krippendorff_alpha(people, ordinal), beside.gap]
    for found in (*figures, beside.person_with_person, *beside.with_each):
        assert found.undefined if found.value is None else -np.inf < found.low < found.high < np.inf
