import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopsum.core.design import Design, distinct_rows
from stopsum.core.formula import Variable, parse_formula
from stopsum.datasets.simulated import crossed
from stopsum.errors import StopsumError


def frame():
    cells = crossed(a=["low", "mid", "high"], b=["no", "yes"], copy=3)
    return cells.assign(x=np.sqrt(np.arange(1.0, len(cells) + 1)))


def design(formula, coding="treatment"):
    return Design(parse_formula(formula).terms, frame(), coding)


@pytest.mark.parametrize(
    ("formula", "names"),
    [
        ("a", ["Intercept", "a[mid]", "a[high]"]),
        ("0 + a + b", ["a[low]", "a[mid]", "a[high]", "b[yes]"]),
        ("0 + x + b", ["x", "b[no]", "b[yes]"]),
        ("b * log(x)", ["Intercept", "b[yes]", "log(x)", "b[yes]:log(x)"]),
        ("b + b:x", ["Intercept", "b[yes]", "b[no]:x", "b[yes]:x"]),
        ("b:x + x:b", ["Intercept", "b[no]:x", "b[yes]:x"]),
    ],
)
def test_columns_are_named_and_coded_as_in_r(formula, names):
    assert design(formula).names == names


@pytest.mark.parametrize("coding", ["treatment", "sum"])
@pytest.mark.parametrize("formula", ["a * b", "0 + a:b", "a:b", "a / b", "0 + b * a"])
def test_every_spelling_of_the_cells_has_one_column_a_cell(formula, coding):
    matrix = design(formula, coding).matrix(frame())
    assert matrix.shape[1] == np.linalg.matrix_rank(matrix) == 6


def test_sum_coding_gives_the_reference_minus_one():
    matrix = design("a", "sum").matrix(frame().drop_duplicates("a"))
    assert matrix.tolist() == [[1, -1, -1], [1, 1, 0], [1, 0, 1]]


def test_scale_keeps_the_centre_of_the_data_it_was_built_on():
    built, x = design("0 + scale(x)"), frame()["x"]
    np.testing.assert_allclose(built.matrix(pd.DataFrame({"x": [x.mean() + x.std()]})), 1)


def test_nested_groups_and_backquotes():
    formula = parse_formula("`reaction time` + (1 + x | school/pupil)")
    assert formula.terms == ((), (Variable("reaction time"),))
    assert formula.groups == dict.fromkeys(
        [("school",), ("pupil", "school")], ((), (Variable("x"),))
    )


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("x y", "'y' is not expected"),
        ("x + (1 || g)", "is not supported"),
        ("y ~ x", "what follows the ~"),
        ("open('made')", "is not allowed"),
        ("log(x + 1)", "is not allowed"),
        ("{x + 1}", "is not allowed"),
        ("2 * x", "is not allowed"),
        ("(1 | log(g))", "only column names"),
        ("x +", "cannot be read"),
        ("0", "no intercept and no predictor"),
    ],
)
def test_refusals(formula, cause):
    with pytest.raises(StopsumError, match=cause):
        parse_formula(formula)


@given(st.lists(st.sampled_from([*"ab01+-*:/|()`. ", "log(", "**"]), max_size=10).map("".join))
def test_any_text_parses_or_is_refused(text):
    try:
        assert parse_formula(text).terms
    except StopsumError as error:
        assert text in str(error)


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from([0.5, -1.0, 2.0])), min_size=1))
def test_distinct_rows_partition_the_rows(rows):
    first, which = distinct_rows(list(np.array(rows).T), len(rows))
    assert len(first) == len(set(rows))
    assert [rows[first[at]] for at in which] == rows
