"""A ranking space from the rows of some tableaux, wherever those come from."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from triggerlab.grammars.rankings.tableaux import Tableaux, check_tableaux_size, compact
from triggerlab.support.arrays import Array, offsets_of
from triggerlab.support.errors import TriggerlabError, listing

IDLE_CONSTRAINTS = "no tableau's candidates differ on"

Fault = Callable[[int, str], TriggerlabError]  # from a row and what is wrong with it


class Candidate(NamedTuple):
    row: int
    name: str
    violations: Array
    overt: str  # what is heard: the name, unless that has hidden structure
    frequency: float = 0.0

    @property
    def identity(self) -> tuple[str, str, bytes]:
        return self.name, self.overt, self.violations.tobytes()


class Tableau(NamedTuple):
    input: str
    candidates: list[Candidate]


def tableaux_from(source: str, constraints: Sequence[str], given: Iterable[Tableau], fault: Fault) -> Tableaux:
    """A form reads `input -> overt`.

    Identical tableaux are one, with their frequencies added. Others of one input are homophones: `bank`, `bank (2)`.
    """
    _check_constraints(source, constraints)
    tableaux = _without_repeats(source, len(constraints), given)
    if not tableaux:
        raise TriggerlabError(f"{source} has no candidates. Add an input and the candidates for it.")
    inputs = _distinct_names([tableau.input for tableau in tableaux])
    forms, form_of = _forms(tableaux, inputs, fault)
    candidates = [candidate for tableau in tableaux for candidate in tableau.candidates]
    frequencies = np.array([candidate.frequency for candidate in candidates])
    return Tableaux(
        constraints=tuple(constraints),
        inputs=inputs,
        offsets=offsets_of(np.array([len(tableau.candidates) for tableau in tableaux])),
        candidates=[candidate.name for candidate in candidates],
        violations=compact(np.array([candidate.violations for candidate in candidates])),
        forms=forms,
        form_of=form_of,
        frequencies=frequencies if frequencies.any() else None,
        rows=np.array([candidate.row for candidate in candidates]),
    )


def with_fixed(source: str, tableaux: Tableaux, pairs: Iterable[tuple[int, int]]) -> Tableaux:
    """The same tableaux with further fixed rankings: pairs of constraints, the higher first."""
    tableaux = replace(tableaux, fixed_pairs=tuple(dict.fromkeys([*tableaux.fixed_pairs, *pairs])))
    if circle := tableaux.fixed.circle:
        names = listing([tableaux.constraints[constraint] for constraint in circle])
        raise TriggerlabError(f"The fixed rankings in {source} go round in a circle, through {names}. Remove one.")
    return tableaux


def notices_on(source: str, tableaux: Tableaux, given: Sequence[Tableau]) -> tuple[str, ...]:
    """What was read in a way that the file's author may not have meant."""
    notices = []
    rows = set(() if tableaux.rows is None else tableaux.rows.tolist())
    kept = Counter(tableau.input for tableau in given if tableau.candidates[0].row in rows)
    if homophones := [word for word, count in kept.items() if count > 1]:
        notices.append(
            f"In {source}, different tableaux share the input {listing(homophones)}. They are kept apart, and the "
            f"later ones are numbered, as in {homophones[0]} (2)."
        )
    if repeated := _repeated_candidates(tableaux):
        notices.append(
            f"In {source}, a candidate is listed again with other violations: {listing(repeated, most=4)}. "
            "These are read as hidden parses of one form. If they are not, give each its own name."
        )
    if repeats := _attested_repeats(given):
        notices.append(
            f"In {source}, a row with a frequency is repeated exactly, and counts once: {listing(repeats, most=4)}. "
            "If each row is one token, give the candidate one row with their number."
        )
    firsts = tableaux.offsets[:-1]
    idle = (np.minimum.reduceat(tableaux.violations, firsts) == np.maximum.reduceat(tableaux.violations, firsts)).all(0)
    if idle.any():
        names = [name for name, is_idle in zip(tableaux.constraints, idle) if is_idle]
        advice = " A column that says how often an input is heard should be headed `tab.prob`."
        maybe_weights = tableaux.frequencies is not None and tableaux.violations[:, idle].any()
        notices.append(
            f"In {source}, {IDLE_CONSTRAINTS} {listing(names)}, so ranking or weighing "
            f"{'it' if len(names) == 1 else 'them'} changes nothing.{advice if maybe_weights else ''}"
        )
    if tableaux.violations.max() <= 0 and tableaux.violations.any():
        notices.append(
            f"In {source}, no violation is above 0, and a negative one is read as a reward. "
            "If -1 means one violation, take the minus signs out."
        )
    return tuple(notices)


def _repeated_candidates(tableaux: Tableaux) -> list[str]:
    if len(tableaux.forms) == len(tableaux.candidates):
        return []
    counts = Counter(zip(tableaux.form_of.tolist(), tableaux.candidates))
    return [tableaux.forms[form] for (form, _), count in counts.items() if count > 1]


def _attested_repeats(given: Sequence[Tableau]) -> list[str]:
    repeats = []
    for word, candidates in given:
        attested = [candidate for candidate in candidates if candidate.frequency]
        if len({candidate.name for candidate in attested}) < len(attested):
            rows = Counter((candidate.name, candidate.identity, candidate.frequency) for candidate in attested)
            repeats += [f"{word} -> {name}" for (name, _, _), count in rows.items() if count > 1]
    return repeats


def _without_repeats(source: str, width: int, given: Iterable[Tableau]) -> list[Tableau]:
    kept: list[Tableau] = []
    first_of: dict[str, Tableau] = {}
    known: dict[tuple[str, frozenset[object]], Tableau] = {}  # only where an input recurs, which is rare in large files
    size = 0
    for word, candidates in given:
        tableau = Tableau(word, _distinct(candidates))
        if (first := first_of.setdefault(word, tableau)) is not tableau:
            known.setdefault(_contents(first), first)
            if (same := known.setdefault(_contents(tableau), tableau)) is not tableau:
                _add_frequencies(same, {each.identity: each.frequency for each in tableau.candidates})
                continue
        kept.append(tableau)
        size += len(tableau.candidates)
        check_tableaux_size(source, constraints=width, candidates=size)
    return kept


def _distinct(candidates: list[Candidate]) -> list[Candidate]:
    """A row that repeats another exactly counts once. With another frequency, that is added."""
    if len({candidate.name for candidate in candidates}) == len(candidates):
        return list(candidates)
    repeats: dict[object, list[Candidate]] = {}
    for candidate in candidates:
        repeats.setdefault(candidate.identity, []).append(candidate)
    return [rows[0]._replace(frequency=sum({row.frequency for row in rows})) for rows in repeats.values()]


def _contents(tableau: Tableau) -> tuple[str, frozenset[object]]:
    return tableau.input, frozenset(candidate.identity for candidate in tableau.candidates)


def _add_frequencies(tableau: Tableau, more: Mapping[tuple[str, str, bytes], float]) -> None:
    tableau.candidates[:] = [
        each._replace(frequency=each.frequency + more[each.identity]) for each in tableau.candidates
    ]


def _distinct_names(words: list[str]) -> list[str]:
    taken, seen, names = set(words), Counter[str](), []
    for word in words:
        seen[word] += 1
        while seen[word] > 1 and f"{word} ({seen[word]})" in taken:
            seen[word] += 1
        names.append(word if seen[word] == 1 else f"{word} ({seen[word]})")
    return names


def _forms(tableaux: list[Tableau], inputs: list[str], fault: Fault) -> tuple[list[str], Array]:
    """The forms, and each candidate's. A homophone's number is in a form only where it is needed."""
    forms: dict[str, int] = {}
    form_of = []
    for (word, candidates), numbered in zip(tableaux, inputs):
        first_form = len(forms)
        for candidate in candidates:
            form = f"{word} -> {candidate.overt}"
            if forms.get(form, first_form) < first_form:
                form = f"{numbered} -> {candidate.overt}"
            if forms.setdefault(form, len(forms)) < first_form:
                raise fault(candidate.row, f"the form {form!r} could belong to two inputs. Take -> out of their names.")
            form_of.append(forms[form])
    return list(forms), np.array(form_of, np.int32)


def _check_constraints(source: str, constraints: Sequence[str]) -> None:
    check_tableaux_size(source, constraints=len(constraints))
    if len(constraints) < 2:
        raise TriggerlabError(f"{source} has nothing to rank. Give it at least two constraints.")
    for name in constraints:
        if not name:
            raise TriggerlabError(f"In {source}, a constraint has no name. Give it one.")
        if constraints.count(name) > 1:
            raise TriggerlabError(f"In {source}, two constraints are called {name!r}. Rename one.")
