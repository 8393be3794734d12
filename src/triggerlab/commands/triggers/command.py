"""`triggers`: which forms reveal which parameter values, and which grammars no form tells apart."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from triggerlab.analyses.languages.equivalence import Structures, has_structures, structures_in
from triggerlab.analyses.languages.overlap import Languages, languages_in
from triggerlab.analyses.languages.triggers import AMBIGUOUS, form_classes, proper_subsets, triggered_values
from triggerlab.commands.shared.loading import SpaceLike, load_listed
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.space_columns import in_pieces, joined, parameter_columns, text_column
from triggerlab.commands.shared.study import Targets, space_record
from triggerlab.commands.shared.targets import chosen_targets
from triggerlab.commands.triggers import words
from triggerlab.commands.triggers.local import LocalTriggerTable
from triggerlab.spaces.listed.space import MOST_PAIRS, Space
from triggerlab.support.arrays import Array, Mask, rows_of, spans
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.views.document import Block, Note, Table

_FORM_COLUMNS = ("target", "form", "grammars", "equivalence", "strong_with", "weak_with")
_ROWS_SHOWN = 120
_ROWS_SAMPLED = 20


@command
def triggers(
    space: SpaceLike, *, target: Targets = None, forms: bool = False, pairs: bool = False, subsets: bool = False
) -> "Triggers":
    """Global and local triggers, subsets and equivalence, for the whole space or for some targets' languages.

    The result has `.summary`, `.forms`, `.pairs` and `.subsets`; the flags of those names choose which is printed.
    `pairs` with `forms` gives a row for each local trigger.
    """
    if subsets and (forms or pairs):
        raise TriggerlabError("--subsets is a table of its own. Use it without --forms and --pairs.")
    listed = load_listed(space)
    targets = chosen_targets(listed, target)
    names = [listed.names[each] for each in targets] or None
    return Triggers(
        space=listed,
        targets=targets,
        local=LocalTriggerTable(listed, targets or listed.default_targets().tolist(), by_form=forms and pairs),
        shown="pairs" if pairs else "forms" if forms else "subsets" if subsets else "summary",
        scenario={**space_record(listed), "target": names, "forms": forms, "pairs": pairs, "subsets": subsets},
        notices=listed.notices,
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Triggers(Result):
    space: Space
    targets: list[int]  # none for the whole space
    local: LocalTriggerTable
    shown: str

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row a parameter value, with how many forms are its `global_triggers`.

        Of the `grammars` with that value, `triggered` have one in their language. With targets, a row for each
        of their values, counting their own forms.
        """
        if self.targets:
            return pl.concat(self._target_summary(target) for target in self.targets)
        triggered = triggered_values(self._languages, self._classes)
        return pl.concat(self._value_summary(parameter, hit) for parameter, hit in enumerate(triggered.T))

    @property
    def forms(self) -> pl.DataFrame:
        """A row a form: for each parameter, the value that it triggers, '*' if ambiguous or '~' if irrelevant."""
        return pl.concat(self._form_frames())

    @property
    def pairs(self) -> pl.DataFrame:
        """A row for each source and target, with how many `local_triggers` it has."""
        return pl.concat(replace(self.local, by_form=False).frames())

    @property
    def subsets(self) -> pl.DataFrame:
        """A row for each two grammars of which the first's language is a proper subset of the second's."""
        return pl.concat(self._subset_frames())

    def frames(self) -> Iterator[pl.DataFrame]:
        tables = {"forms": self._form_frames, "pairs": self.local.frames, "subsets": self._subset_frames}
        return tables[self.shown]() if self.shown in tables else iter([self.summary])

    def blocks(self) -> list[Block]:
        if self.shown == "pairs":
            return self.local.blocks()
        if self.shown == "subsets":
            total = words.subset_count(self._languages, *self._subsets)
            if not total:
                return [self._inclusion]
            return [self._inclusion, Table(next(self._subset_frames()), total_rows=total)]
        verdict = words.verdict(self.space, self.summary)
        if self.shown == "forms":
            total = int(self.space.sizes[self.targets].sum()) if self.targets else len(self.space.forms)
            frame = pl.concat(self._form_frames(_ROWS_SHOWN)).drop("strong_with", "weak_with", strict=False)
            return [
                verdict,
                words.form_table(frame, total, _ROWS_SHOWN if total <= _ROWS_SHOWN else _ROWS_SAMPLED),
                Note(words.FORM_LEGEND),
            ]
        table = Table(self.summary, headings=words.HEADINGS, most_rows=_ROWS_SHOWN // 2)
        try:
            inclusion = self._inclusion
        except TooLargeError as refusal:
            inclusion = f"Subsets were left out. {refusal}"
        equivalence = words.equivalence(self._languages, self._structures, self.targets)
        return [verdict, table, inclusion, equivalence, Note(words.LEGEND)]

    @property
    def _inclusion(self) -> str:
        return words.inclusion(self._languages, *self._subsets, self.targets)

    @cached_property
    def _languages(self) -> Languages:
        return languages_in(self.space)

    @cached_property
    def _classes(self) -> Array:
        return form_classes(self._languages)

    @cached_property
    def _structures(self) -> Structures | None:
        return structures_in(self.space) if has_structures(self.space) else None

    @cached_property
    def _subsets(self) -> tuple[Array, Array]:
        languages = self._languages
        return proper_subsets(languages, np.unique(languages.of[self.targets or slice(None)]))

    def _value_summary(self, position: int, triggered: Mask) -> pl.DataFrame:
        space, classes = self.space, self._classes[position]
        parameter, column = space.parameters[position], space.settings[:, position]
        width, found = len(parameter.values), np.flatnonzero(classes >= 0)
        values, first = np.unique(classes[found], return_index=True)
        examples = dict(zip(values.tolist(), found[first].tolist()))
        return pl.DataFrame(
            {
                "parameter": parameter.name,
                "value": parameter.values,
                "global_triggers": np.bincount(classes[found], minlength=width),
                "grammars": np.bincount(column[column >= 0], minlength=width),
                "triggered": np.bincount(column[(column >= 0) & triggered], minlength=width),
                "example": text_column([space.forms[examples[v]] if v in examples else None for v in range(width)]),
            }
        )

    def _target_summary(self, target: int) -> pl.DataFrame:
        space, forms = self.space, self.space.forms_of(target)
        classes = self._classes[:, forms]
        found = (classes >= 0) & (classes == space.settings[target][:, None])
        return pl.DataFrame(
            {
                "target": space.names[target],
                "parameter": [parameter.name for parameter in space.parameters],
                "value": [parameter.spell(code) for parameter, code in zip(space.parameters, space.settings[target])],
                "global_triggers": found.sum(axis=1),
                "ambiguous": (classes == AMBIGUOUS).sum(axis=1),
                "example": text_column([space.forms[forms[row.argmax()]] if row.any() else None for row in found]),
            }
        )

    def _form_frames(self, most: int | None = None) -> Iterator[pl.DataFrame]:
        space = self.space
        if not self.targets:
            every = np.arange(len(space.forms))[:most]
            yield from map(self._classified, in_pieces(every, np.ones(len(every), int)))
        for target in self.targets[:most]:
            frame = self._classified(space.forms_of(target)[:most])
            frame = frame.select(pl.lit(space.names[target]).alias("target"), pl.all())
            yield frame.with_columns(**self._sharers(target, frame.height))

    def _classified(self, forms: Array) -> pl.DataFrame:
        space, licensers = self.space, np.diff(self.space.by_form.indptr)[forms]
        classes = parameter_columns(space.parameters, self._classes[:, forms], ["~", "*"], _FORM_COLUMNS)
        columns = {
            "form": text_column([space.forms[form] for form in forms.tolist()]),
            **classes,
            "grammars": licensers,
        }
        if self._structures:
            kinds = np.where(licensers > 1, self._structures.strong[forms], -1)
            columns["equivalence"] = text_column(["weak", "strong", None]).gather(kinds)
        return pl.DataFrame(columns)

    def _sharers(self, target: int, count: int) -> dict[str, pl.Series]:
        """For the target's first forms, the other grammars that give each the same structure, and a different one."""
        if not self._structures:
            return {}
        space, names = self.space, text_column(self.space.names)
        others = ~space.only(target)[:, None]
        strong = self._structures.strong_with(target)[:, :count]
        weak = space.by_form[:, space.forms_of(target)[:count]] > strong
        strong = strong.multiply(others).tocsc()
        strong.eliminate_zeros()
        return {
            "strong_with": joined(names, strong.indices, strong.indptr),
            "weak_with": joined(names, weak.indices, weak.indptr),
        }

    def _subset_frames(self) -> Iterator[pl.DataFrame]:
        languages, (smaller, larger), names = self._languages, self._subsets, text_column(self.space.names)
        members, pairs = languages.members, languages.counts[smaller] * languages.counts[larger]
        if pairs.sum() > MOST_PAIRS:
            raise TooLargeError(f"Over {MOST_PAIRS:,} pairs of grammars are subsets. Choose a few with --target.")
        for piece in in_pieces(np.arange(len(pairs)), pairs):
            inner, offsets = spans(members.indptr, smaller[piece])
            outer, repeats = spans(members.indptr, larger[piece][rows_of(offsets)])
            subset, superset = members.indices[inner][rows_of(repeats)], members.indices[outer]
            kept = np.isin(subset, self.targets) | np.isin(superset, self.targets) | (not self.targets)
            order = np.flatnonzero(kept)[np.lexsort([superset[kept], subset[kept]])]
            yield pl.DataFrame({"subset": names.gather(subset[order]), "superset": names.gather(superset[order])})
