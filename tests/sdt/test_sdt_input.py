"""Every layout of a file gives the same counts, and bad input is refused with its cause."""

import numpy as np
import pandas as pd
import pytest

from detection import BY_PERSON, RATINGS, YES_NO, answered, design, study
from stopsum.core.prepared import load_prepared, save_prepared
from stopsum.paths import StudyFiles
from stopsum.sdt.model import SdtModel
from stopsum.study import load_study
from support import prepared_from, refusal

FACTORS = "factors: {depth: [shallow, deep], block: [lax, strict]}\n"
WIDE = f"""
model: sdt
data:
  trials: trials.csv
  outcomes: {{hits: H, misses: M, false_alarms: FA, correct_rejections: CR}}
sensitivity: {BY_PERSON}
criterion: {BY_PERSON}
"""


@pytest.fixture
def trials(rng):
    return answered(design(4, 40), rng, 1.0, [0.5])


@pytest.fixture
def ratings(rng):
    return answered(design(4, 40), rng, 1.0, [-0.6, 0.0, 0.5, 1.0, 1.6])


@pytest.fixture
def read(tmp_path, monkeypatch):
    """The model that a later step builds from the saved tables."""
    monkeypatch.chdir(tmp_path)

    def model_of(text, table):
        files = StudyFiles("study")
        save_prepared(files, prepared_from(tmp_path, text, trials=table))
        loaded = load_study(tmp_path / "study.yaml")
        prepared = load_prepared(files, loaded.factors)
        assert len(prepared.long) == prepared.counts["n"].sum()
        return SdtModel(loaded, prepared.counts)

    return model_of


def tallied(trials):
    return pd.crosstab([trials["person"], trials["item"]], trials["said"])


def test_trials_counts_outcomes_and_accuracy_agree(trials, read):
    long = tallied(trials).stack().rename("n").reset_index()
    wide = tallied(trials).unstack("item").set_axis(["CR", "M", "FA", "H"], axis=1).reset_index()
    accuracy = trials.assign(right=(trials["item"] == trials["said"]) * 1).drop(columns="said")
    for text, table in [
        (study(), trials),
        (study(), trials.sample(frac=1, random_state=1)),
        (study(data="count: n"), long),
        (study(data="count: n"), trials.assign(n=1.0)),
        (WIDE, wide),
        (study(None, data="accuracy: {column: right, correct: 1}"), accuracy),
    ]:
        np.testing.assert_array_equal(read(text, table).counts, tallied(trials))


def test_a_scale_may_be_reversed_or_in_words(ratings, read):
    words = ["sure new", "likely new", "guess new", "guess old", "likely old", "sure old"]
    for scale, said in [
        ([1, 2, 3, 4, 5, 6], ratings["said"] * 1.0),
        ([6, 5, 4, 3, 2, 1], 7 - ratings["said"]),
        ([-3, -2, -1, 1, 2, 3], ratings["said"] - 4 + (ratings["said"] > 3)),
        (words, np.array(words)[ratings["said"] - 1]),
    ]:
        model = read(study(f"{{column: said, scale: {scale}}}"), ratings.assign(said=said))
        np.testing.assert_array_equal(model.counts, tallied(ratings))


def test_an_unused_rating_keeps_its_place(ratings, read):
    ratings = ratings[ratings["said"] != 3]
    model = read(study(RATINGS), ratings)
    assert list(model.counts.sum(axis=0)) == [(ratings["said"] == k).sum() for k in range(1, 7)]
    assert model.thresholds(model.values(np.zeros(model.hierarchy.n_rows))).shape == (8, 5)


def test_a_signal_only_predictor_is_ignored_on_noise_trials(trials, read, tmp_path):
    text = study(sensitivity="depth + (1 | person)", more="factors: {depth: [shallow, deep]}")
    filled = trials.assign(depth=trials["depth"].replace("", "lure"))
    np.testing.assert_array_equal(read(text, trials).counts, read(text, filled).counts)
    trials.loc[1, "depth"] = ""
    message = refusal(tmp_path, text, trials=trials)
    assert "trials.csv, row 3, column 'depth': the value is missing" in message


def test_exclusions_count_trials_and_not_rows(trials, tmp_path):
    long = tallied(trials).stack().rename("n").reset_index()
    text = study(data="count: n, exclude: [{column: person, values: 0}]")
    record = prepared_from(tmp_path, text + "factors: {item: [new, old]}", trials=long).record
    assert record["exclusions"] == [{"rule": "person is 0", "trials": 40}]
    assert [row["share"] for row in record["exclusions_by_condition"]] == [0.25, 0.25]


@pytest.mark.parametrize(
    ("text", "column", "value", "cause"),
    [
        (study(RATINGS), "said", 7, "'7' is not on the scale [1, 2, 3, 4, 5, 6]"),
        (study(RATINGS), "said", "", "the value is missing"),
        (study(), "said", "timeout", "'timeout' is neither [old] nor [new]"),
        (study(), "item", "", "the value is missing"),
        (study(data="count: n"), "n", -1, "'-1' is not a count of trials"),
        (study(data="count: n"), "n", 0.8, "'0.8' is not a count of trials"),
        (study(None, data="accuracy: {column: n, correct: 1}"), "n", "", "the value is missing"),
    ],
)
def test_a_bad_value_is_named_with_its_row(text, column, value, cause, trials, ratings, tmp_path):
    table = (ratings if "scale" in text else trials).assign(n=1).astype(object)
    table.loc[3, column] = value
    assert f"trials.csv, row 5, column '{column}': {cause}" in refusal(tmp_path, text, trials=table)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (study("{column: said, signal: olde}"), "no row has 'olde'"),
        (study("{column: said}"), "give signal (for yes/no answers) or scale"),
        (study(None), "give stimulus with either response or accuracy"),
        (study("{column: said, scale: [1, 2, 3]}"), "a scale with a middle needs signal"),
        (study(RATINGS[:-1] + ", signal: [1, 2, 3]}"), "Write a reversed scale backwards"),
        (study(more="thresholds: 1"), "thresholds applies to ratings"),
        (study(more="variance: unequal"), "Unequal variance needs two or more points on an ROC"),
        (
            study(YES_NO, "block", "block", more=FACTORS + "variance: unequal"),
            "Unequal variance needs two or more points on an ROC",
        ),
        (study(criterion="item", more="factors: {item: [new, old]}"), "cannot depend on the stim"),
        (study(criterion="said", more="factors: {said: [new, old]}"), "names the outcome"),
        (study(more="factors: {said: [old]}"), "'said' is the response, whose levels are new, old"),
        (study(data="count: trials"), "there is no column 'trials'"),
        (study(data="count: big"), "more than 20,000,000 trials"),
        (study(YES_NO, "age + (1 | person)", more="sampler: pmwg"), "repeated in its group term"),
        (study(YES_NO, "1 + (1 | word)", more="sampler: pmwg"), "needs exactly one grouping"),
        (study(more="sampler: {particles: 50}"), "particles is a setting of method: pmwg"),
        (study(more="sampler: {method: pmwg, warmup: 9}"), "warmup is a setting of method: stan"),
        (
            study(
                more="sampler: pmwg\n"
                "priors: {criterion: {'sd(Intercept | person)': 'half_normal(1)'}}"
            ),
            "has Huang and Wand's prior",
        ),
    ],
)
def test_a_study_that_cannot_be_fitted_is_refused(text, cause, trials, tmp_path):
    assert cause in refusal(tmp_path, text, trials=trials.assign(big=10**9))


def test_two_ratings_cannot_give_an_sd_ratio(ratings, tmp_path):
    table = ratings.assign(said=np.where(ratings["said"] > 3, 6, 1))
    assert "from the ratings 1 and 6 alone" in refusal(tmp_path, study(RATINGS), trials=table)


def test_a_wide_tables_own_stimulus_column_is_never_replaced(tmp_path):
    table = {"stimulus": ["a", "b"], "H": [5, 6], "M": [5, 4], "FA": [1, 2], "CR": [9, 8]}
    assert "Rename yours" in refusal(tmp_path, WIDE.replace("person", "stimulus"), trials=table)


def test_a_wide_tables_row_of_totals_is_not_a_person(tmp_path):
    table = "person,H,M,FA,CR\na,5,5,1,9\nb,6,4,2,8\nTotal,11,9,3,17\n"
    assert "row 4, column 'person': 'Total' looks like" in refusal(tmp_path, WIDE, trials=table)


def test_letter_case_does_not_change_the_answers(trials, ratings, read):
    words = np.array(["no", "maybe", "yes"])[(ratings["said"] - 1) // 2]
    scale = study("{column: said, scale: [no, maybe, yes], signal: yes}")
    accuracy = study(None, data="accuracy: {column: said, correct: right}")
    right = np.where(trials["item"] == trials["said"], "right", "wrong")
    for text, table in [
        (scale, ratings.assign(said=words)),
        (accuracy, trials.assign(said=right)),
        (study(), trials),
    ]:
        shouted = table.assign(said=table["said"].str.upper(), item=table["item"].str.title())
        text += "factors: {item: [new, old]}"
        np.testing.assert_array_equal(read(text, shouted).counts, read(text, table).counts)
