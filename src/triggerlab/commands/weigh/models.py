"""What `weigh` fits and tests: each model's tableaux, its attested frequencies, and any held-out tableaux."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from triggerlab.commands.shared.loading import InputLike, SpaceLike
from triggerlab.commands.shared.tableaux import form_frequencies, load_tableaux, notices_of, with_input
from triggerlab.domains.tableau_rows import IDLE_CONSTRAINTS
from triggerlab.grammars.rankings.names import find_constraint, read_constraints
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError, listing


@dataclass(frozen=True)
class Model:
    name: str
    space: RankingSpace
    observed: Array  # each form's frequency
    source: str  # of those
    notices: tuple[str, ...]
    test: RankingSpace | None = None  # with the same constraints, in the same order

    def place_of(self, form: int) -> str:
        """Where a form's frequency was given, as the opening of a message."""
        tableaux = self.space.tableaux
        if tableaux.rows is None or self.source != self.space.name:
            return self.source
        return f"{self.source}, row {tableaux.rows[(tableaux.form_of == form).argmax()]}"


def load_models(
    files: Sequence[RankingSpace], input: InputLike | None, omit: Sequence[str | Sequence[str]], test: SpaceLike | None
) -> list[Model]:
    models = [_with_data(file, input) for file in files]
    for rival in models[1:]:
        _check_same_data(models[0], rival)
        _check_same_data(rival, models[0])
    if test is not None:
        models = _with_test(models, load_tableaux(test, "--test"))
    if omit and len(models) > 1:
        raise TriggerlabError("--omit makes rivals of one file. Give one file, or leave out --omit.")
    models += {each.name: each for each in (_without(models[0], names) for names in omit)}.values()
    names = [model.name for model in models]
    return [
        replace(model, name=f"{model.name} ({place + 1})") if names.count(model.name) > 1 else model
        for place, model in enumerate(models)
    ]


def _with_data(file: RankingSpace, input: InputLike | None) -> Model:
    space, heard = with_input(file, input)
    heard = heard or space.input
    if heard is None:
        raise TriggerlabError(
            f"{space.name} does not say how often its candidates are attested. Give them frequencies, or use --input."
        )
    return Model(space.name, space, form_frequencies(space, heard), heard.source, notices_of(space, heard))


def _check_same_data(model: Model, rival: Model) -> None:
    """Every form that is attested in the first must be so, as often, in its rival."""
    tableaux, theirs = model.space.tableaux, dict(zip(rival.space.forms, rival.observed.tolist()))
    for form in np.flatnonzero(model.observed).tolist():
        name, frequency = tableaux.forms[form], model.observed[form]
        if abs(theirs.get(name, 0) - frequency) > 1e-12 * frequency:
            other = f"has {theirs[name]:,.15g}" if name in theirs else "lacks it"
            raise TriggerlabError(
                f"{model.place_of(form)}: {name!r} has a frequency of {frequency:,.15g}, but {rival.name} {other}. "
                "Models can be compared only on the same data. To predict other data, use --test."
            )


def _with_test(models: Sequence[Model], test: RankingSpace) -> list[Model]:
    """It must have every constraint of the models, and no other."""
    columns = [_columns_in(test, model.space) for model in models]
    matched = {column for each in columns for column in each.values()}
    extra = [name for column, name in enumerate(test.constraints) if column not in matched]
    problems = [f"has {listing(extra)}, for which there is no weight"] if extra else []
    for model, found in zip(models, columns):
        if missing := [name for name, column in found.items() if column is None]:
            problems.append(f"lacks {listing(missing)}, which {model.name} has")
    if problems:
        raise TriggerlabError(
            f"The header of {test.name} {', and '.join(problems)}. Give test tableaux the same constraints, "
            "in any order. A column may be blank."
        )
    notices = [notice for notice in test.notices if IDLE_CONSTRAINTS not in notice]  # a test seldom uses them all
    return [
        replace(
            model,
            test=_with_constraints(test, [column for column in found.values() if column is not None]),
            notices=(*model.notices, *notices),
        )
        for model, found in zip(models, columns)
    ]


def _columns_in(test: RankingSpace, space: RankingSpace) -> dict[str, int | None]:
    """For each constraint of the space, the test's column with its name or abbreviation. None serves for two."""
    columns: dict[str, int | None] = dict.fromkeys(space.constraints)
    exact = set(space.constraints) & set(test.constraints)
    for name, long_name in zip(space.constraints, space.tableaux.long_names or space.constraints):
        found = (find_constraint(test.tableaux, spelling) for spelling in (name, long_name))
        free = (each for each in found if each is not None and each not in columns.values())
        columns[name] = next((each for each in free if name in exact or test.constraints[each] not in exact), None)
    return columns


def _without(model: Model, names: str | Sequence[str]) -> Model:
    space = model.space
    omitted = sorted(read_constraints(space.tableaux, names if isinstance(names, str) else ",".join(names), "--omit"))
    kept = [constraint for constraint in range(len(space.constraints)) if constraint not in omitted]
    if not (kept and omitted):
        raise TriggerlabError("--omit must name some constraints, but not all, as in --omit C1,C2.")
    return replace(
        model,
        name=f"without {', '.join(space.constraints[constraint] for constraint in omitted)}",
        space=_with_constraints(space, kept),
        test=model.test and _with_constraints(model.test, kept),
    )


def _with_constraints(space: RankingSpace, kept: list[int]) -> RankingSpace:
    """Fixed rankings among them stay, even those that went by way of another constraint."""
    tableaux = space.tableaux
    above = tableaux.fixed.above[np.ix_(kept, kept)]
    fewer = replace(
        tableaux,
        constraints=tuple(tableaux.constraints[constraint] for constraint in kept),
        long_names=tableaux.long_names and tuple(tableaux.long_names[constraint] for constraint in kept),
        violations=tableaux.violations.take(kept, axis=1),  # indexing would lay it out by columns, which is slow
        fixed_pairs=tuple((higher, lower) for higher, lower in np.argwhere(above).tolist()),
        saved_values=None,
    )
    return replace(space, tableaux=fewer)
