"""The whole tables of `triggers`: a row a parameter value, a row a form, or a row a subset."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from triggerlab.analyses.languages.equivalence import Structures, has_structures, structures_in
from triggerlab.analyses.languages.overlap import Languages, languages_in
from triggerlab.analyses.languages.triggers import proper_subsets, triggered_values
from triggerlab.commands.shared.space_columns import in_pieces, joined, parameter_columns, text_column
from triggerlab.core.parameters import Parameter
from triggerlab.grammars.listed.space import MOST_PAIRS, Space
from triggerlab.grammars.listed.triggers import AMBIGUOUS, form_classes
from triggerlab.support.arrays import Array, Mask, rows_of, spans
from triggerlab.support.errors import TooLargeError
from triggerlab.views.labels import NAMING_COLUMNS, Labels

_FORM_COLUMNS = (*NAMING_COLUMNS, "form", "grammars", "equivalence", "strong_with", "weak_with")


@dataclass(frozen=True, eq=False)
class TriggerTables:
    space: Space
    targets: list[int]  # none for the whole space
    labels: Labels

    @cached_property
    def summary(self) -> pl.DataFrame:
        if self.targets:
            return pl.concat(self._target_summary(target) for target in self.targets)
        triggered = triggered_values(self.languages, self._classes)
        return pl.concat(self._value_summary(parameter, hit) for parameter, hit in enumerate(triggered.T))

    @cached_property
    def languages(self) -> Languages:
        return languages_in(self.space)

    @cached_property
    def _classes(self) -> Array:
        return form_classes(self.languages.space)

    @cached_property
    def structures(self) -> Structures | None:
        return structures_in(self.space) if has_structures(self.space) else None

    @cached_property
    def subsets(self) -> tuple[Array, Array]:
        languages = self.languages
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
        texts = [space.forms[form] for form in forms.tolist()]
        setting = space.settings[target].tolist()
        return target_summary(space.names[target], space.parameters, setting, texts, self._classes[:, forms])

    def form_frames(self, most: int | None = None) -> Iterator[pl.DataFrame]:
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
        classes = class_columns(space.parameters, self._classes[:, forms])
        columns = {
            "form": text_column([space.forms[form] for form in forms.tolist()]),
            **classes,
            "grammars": licensers,
        }
        if self.structures:
            kinds = np.where(licensers > 1, self.structures.strong[forms], -1)
            columns["equivalence"] = text_column(["weak", "strong", None]).gather(kinds)
        return pl.DataFrame(columns)

    def _sharers(self, target: int, count: int) -> dict[str, pl.Series]:
        """For the target's first forms, the other grammars that give each the same structure, and a different one."""
        if not self.structures:
            return {}
        space, names = self.space, text_column(self.space.names)
        others = ~space.only(target)[:, None]
        strong = self.structures.strong_with(target)[:, :count]
        weak = space.by_form[:, space.forms_of(target)[:count]] > strong
        strong = strong.multiply(others).tocsc()
        strong.eliminate_zeros()
        return {
            "strong_with": joined(names, strong.indices, strong.indptr),
            "weak_with": joined(names, weak.indices, weak.indptr),
        }

    def subset_frames(self) -> Iterator[pl.DataFrame]:
        languages, (smaller, larger), names = self.languages, self.subsets, text_column(self.space.names)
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


def target_summary(
    name: str, parameters: Sequence[Parameter], setting: Sequence[int], forms: Sequence[str], classes: Array
) -> pl.DataFrame:
    """A row for each of a target's values. `classes` has a column for each of its forms."""
    found = (classes >= 0) & (classes == np.array(setting)[:, None])
    return pl.DataFrame(
        {
            "target": name,
            "parameter": [parameter.name for parameter in parameters],
            "value": [parameter.spell(code) for parameter, code in zip(parameters, setting)],
            "global_triggers": found.sum(axis=1),
            "ambiguous": (classes == AMBIGUOUS).sum(axis=1),
            "example": text_column([forms[row.argmax()] if row.any() else None for row in found]),
        }
    )


def class_columns(parameters: Sequence[Parameter], classes: Array) -> dict[str, pl.Series]:
    return parameter_columns(parameters, classes, ["~", "*"], _FORM_COLUMNS)
