"""Parsing lme4-style formulas. Nothing in a formula is ever run as code."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from stopsum.errors import StopsumError

TRANSFORMS = ("log", "log1p", "log2", "log10", "sqrt", "square", "center", "scale")


@dataclass(frozen=True, order=True)
class Variable:
    column: str
    transform: str = ""

    def __str__(self) -> str:
        return f"{self.transform}({self.column})" if self.transform else self.column


Term = tuple[Variable, ...]  # the empty term is the intercept
Grouping = tuple[str, ...]


@dataclass(frozen=True)
class Formula:
    terms: tuple[Term, ...] = ((),)
    groups: dict[Grouping, tuple[Term, ...]] = field(default_factory=dict)

    @property
    def fixed_columns(self) -> list[str]:
        return _columns(self.terms)

    @property
    def predictors(self) -> list[str]:
        return _columns(self.terms + sum(self.groups.values(), ()))

    @property
    def grouping_columns(self) -> list[str]:
        return list(dict.fromkeys(column for grouping in self.groups for column in grouping))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(self.predictors + self.grouping_columns))

    def __or__(self, other: "Formula") -> "Formula":
        """The terms of both."""
        groups = {
            grouping: _tidy(self.groups.get(grouping, ()) + other.groups.get(grouping, ()))
            for grouping in self.groups | other.groups
        }
        return Formula(_tidy(self.terms + other.terms), groups)

    def without(self, columns: set[str]) -> "Formula":
        """The terms that use none of the columns."""

        def kept(terms: tuple[Term, ...]) -> tuple[Term, ...]:
            return tuple(term for term in terms if not columns & set(_columns((term,))))

        groups = {
            grouping: kept(terms)
            for grouping, terms in self.groups.items()
            if kept(terms) and not columns & set(grouping)
        }
        return replace(self, terms=kept(self.terms) or ((),), groups=groups)


def in_formula(column: str) -> str:
    """A column's name as a formula must spell it."""
    return column if re.fullmatch(r"[^\W\d_][\w.]*", column) else f"`{column}`"


@cache
def parse_formula(text: str, where: str = "formula") -> Formula:
    from formulae.parser import ParseError, Parser
    from formulae.resolver import Resolver, ResolverError
    from formulae.scanner import ScanError, Scanner
    from formulae.terms import Model
    from formulae.terms.call_resolver import CallResolverError

    def refuse(cause: str) -> StopsumError:
        return StopsumError(f"{where} '{text}': {cause}")

    unquoted = "".join(text.split("`")[::2])
    if text.count("`") % 2:
        raise refuse("a backquote is not closed.")
    if "||" in unquoted:
        raise refuse("|| is not supported. Use |; the terms of one grouping are correlated.")
    if "~" in unquoted:
        raise refuse("give only what follows the ~.")
    if "[" in unquoted:
        raise refuse("levels go under 'factors', not in brackets.")
    advice = (
        "Join terms with + * or :, write group terms as (1 + x | g) or (0 + x | g), and put a "
        "column name with spaces or symbols in backquotes."
    )
    try:
        parser = Parser(Scanner(text).scan())
        parsed = Resolver(parser.parse()).resolve()
        if not parser.at_end():
            raise refuse(f"'{parser.peek().lexeme}' is not expected here. {advice}")
        model = parsed if isinstance(parsed, Model) else Model(parsed)
        groups: dict[Grouping, tuple[Term, ...]] = {}
        for term in model.group_terms:
            grouping = _term(term.factor)
            if not grouping or any(variable.transform for variable in grouping):
                raise refuse("only column names can follow a |.")
            key = tuple(sorted(variable.column for variable in grouping))
            groups[key] = _tidy((*groups.get(key, ()), _term(term.expr)))
        terms = _tidy(tuple(_term(term) for term in model.common_terms))
    except _BadTerm as error:
        raise refuse(str(error)) from None
    # The parser reports some misplaced operators through Python's own errors.
    except (
        *(ScanError, ParseError, ResolverError, CallResolverError),
        *(TypeError, ValueError, AttributeError, IndexError, RecursionError),
    ):
        raise refuse(f"cannot be read. {advice}") from None
    if not terms:
        raise refuse("has no intercept and no predictor. Write 1 for an intercept alone.")
    return Formula(terms, groups)


class _BadTerm(Exception):
    pass


def _term(term: Any) -> Term:
    from formulae.terms.call_resolver import LazyVariable

    variables = []
    for component in getattr(term, "components", ()):
        call = getattr(component, "call", None)
        if call is None and isinstance(component.name, str):
            variables.append(Variable(component.name))
        elif (
            call is not None
            and call.callee in TRANSFORMS
            and [type(argument) for argument in call.args] == [LazyVariable]
            and not call.kwargs
        ):
            variables.append(Variable(call.args[0].name, call.callee))
        else:
            raise _BadTerm(
                f"'{component.name}' is not allowed. A term is a column, or one of "
                f"{', '.join(TRANSFORMS)} of one column."
            )
    return tuple(variables)


def _tidy(terms: tuple[Term, ...]) -> tuple[Term, ...]:
    """Each term once (a:b is b:a), lower orders first."""
    distinct: dict[frozenset[Variable], Term] = {}
    for term in terms:
        distinct.setdefault(frozenset(term), term)
    return tuple(sorted(distinct.values(), key=len))


def _columns(terms: tuple[Term, ...]) -> list[str]:
    return list(dict.fromkeys(variable.column for term in terms for variable in term))
