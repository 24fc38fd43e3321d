"""The column names and labels that a study file uses, for reading its files."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from stopsum.core.schema import Exclusion, Source, Study
from stopsum.study import stage


@dataclass(frozen=True)
class Vocabulary:
    names: list[str]  # every word that may name a column
    labels: dict[str, list[str]]  # the declared labels of some columns
    ids: set[str]  # columns of labels that are not all declared


def vocabulary_of(study: Study) -> Vocabulary:
    formulas = stage(study, "formulas").formulas_of(study).values()
    names = [column for formula in formulas for column in formula.columns] + list(study.factors)
    sections = [value for key, value in study if isinstance(value, BaseModel)]
    names += [word for section in sections for word in _words(section)]
    ids = {column for formula in formulas for column in formula.grouping_columns}
    ids.update(_words([getattr(study.data, key, None) for key in ("unit", "participant")]))
    labels = {}
    for _, section in study.data:
        # A section such as {column: resp, signal: W} gives labels of its column.
        if isinstance(section, BaseModel) and (column := getattr(section, "column", None)):
            labels[column] = list(_words([value for key, value in section if key != "column"]))
            ids.add(column)
    for column, levels in study.factors.items():
        labels[column] = levels + labels.get(column, [])
    return Vocabulary(list(dict.fromkeys(names)), labels, ids - set(study.factors))


def _words(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Exclusion):
        yield from value.columns
    elif isinstance(value, BaseModel) and not isinstance(value, Source):
        yield from _words([getattr(value, key) for key in sorted(value.model_fields_set)])
    elif isinstance(value, dict):
        yield from _words(list(value.items()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _words(item)
