"""Reading a study file, its limits, and its JSON schema."""

import json

import jsonschema
import pytest
import yaml

from stopsum.errors import StopsumError
from stopsum.json_schema import schema_text
from stopsum.paths import JSON_SCHEMA
from stopsum.plan import bundled_studies
from stopsum.study import load_study, parse_study, study_names
from support import prepared_from, refusal

STUDY = """model: sums
data:
  events: e.csv
  unit: id
  magnitude: ms
frequency:
  formula: 1
"""
EVENTS = "id,ms\na,1\na,2\nb,3\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + STUDY.replace("\n", "\r\n"),
        STUDY.replace("\n", "\r"),
        STUDY.replace(" ", "\N{NO-BREAK SPACE}"),
        "---\n" + STUDY + "factors:\n  # frame: [a, b]\n",
    ],
)
def test_savings_of_a_study_file(tmp_path, text):
    (tmp_path / "study.yaml").write_bytes(text.encode())
    assert load_study(tmp_path / "study.yaml").model_dump() == parse_study(STUDY).model_dump()


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
MISTAKES = {
    "empty": ("# nothing\n", "the file is empty"),
    "tab": (STUDY.replace("  unit", "\tunit"), "Use spaces, not tabs"),
    "fence": (f"```yaml\n{STUDY}```\n", "line 1: not valid YAML at '```yaml'"),
    "colon": (STUDY + "title: Gaze: a study\n", "line 8: not valid YAML"),
    "unclosed": (STUDY.replace("id", "[id"), "line 4: not valid YAML"),
    "model": (STUDY.replace("sums", "Sums"), "not 'Sums' (line 1)"),
    "key": (STUDY.replace("formula", "formla"), "line 7: unknown key 'frequency.formla'. Did you"),
    "source key": (STUDY.replace("e.csv", "{path: e.csv, decimals: comma}"), "mean 'decimal'?"),
    "keyword": (STUDY + "  family: poison\n", "Did you mean 'poisson'?"),
    "twice": (STUDY + "model: sdt\n", "line 8: 'model' is already set on line 1"),
    "no value": (STUDY.replace("formula: 1", "formula:"), "line 7: 'formula' has no value"),
    "encoding": (STUDY.replace("e.csv", "{path: e.csv, encoding: rot13}"), "name an encoding"),
    "deep": (STUDY + "title: " + "[" * 5000, "more than 20 levels of nesting"),
    "endless": (STUDY + "title: &t [*t]", "more than 20 levels of nesting"),
    "vast": (BOMB, "more than 50,000 entries"),
    "long": (STUDY + "#" * 1_000_000, "more than 1,000,000 bytes"),
    "levels": (STUDY + f"factors: {{id: {list(range(1001))}}}", "at most 1000 items"),
    "terms": (STUDY.replace(": 1", ": " + "*".join("abcdefghijklmnopqrstuvwxyz")), "1,000 terms"),
}


@pytest.mark.parametrize(("text", "message"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_named(tmp_path, text, message):
    assert message in refusal(tmp_path, text, e=EVENTS)


def test_every_mistake_is_listed_at_once(tmp_path):
    assert len(refusal(tmp_path, STUDY + "seed: x\ninterval: 95\ntitel: a\n").splitlines()) == 3


def test_a_model_beyond_the_limits_is_refused(tmp_path):
    rows = [f"u{n},{n % 40},{n // 40},{n + size}\n" for n in range(1600) for size in (1, 2)]
    text = STUDY + f"factors: {{a: {list(range(40))}, b: {list(range(40))}}}\n"
    events = "id,a,b,ms\n" + "".join(rows)
    assert prepared_from(tmp_path, text.replace(": 1\n", ": a + b\n"), e=events)
    assert "1,000 coefficients" in refusal(tmp_path, text.replace(": 1\n", ": a * b\n"))


@pytest.mark.parametrize("names", [["index"], ["a/x", "b/X"], ["$(x)"]])
def test_names_that_cannot_be_used(tmp_path, names):
    with pytest.raises(StopsumError, match="Rename"):
        study_names([tmp_path / f"{name}.yaml" for name in names])


def test_the_shipped_schema_is_current():
    advice = "./run stopsum schema > config/study.schema.json"
    assert json.loads(JSON_SCHEMA.read_text()) == json.loads(schema_text()), advice


def test_an_editor_accepts_what_stopsum_accepts():
    editor = jsonschema.Draft202012Validator(json.loads(schema_text()))
    editor.check_schema(editor.schema)
    short = STUDY + "version: 1\nmagnitude: x\nfactors: {x: [0, 1], y: true}\npriors:\n"
    for text in [short, *(path.read_text() for path in bundled_studies().values())]:
        editor.validate(yaml.safe_load(text))
    for name in ("key", "source key", "keyword", "model"):
        assert not editor.is_valid(yaml.safe_load(MISTAKES[name][0]))
