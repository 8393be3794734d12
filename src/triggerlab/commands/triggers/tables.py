"""The whole tables of `triggers`: a row a parameter value, a row a form, or a row a subset."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import polars as pl

from triggerlab.analyses.evidence import evidence_shares
from triggerlab.analyses.languages.equivalence import Structures, has_structures, structures_in
from triggerlab.analyses.languages.overlap import Languages, languages_in
from triggerlab.analyses.languages.triggers import Relatives, TargetLanguage, proper_subsets, triggered_values
from triggerlab.commands.shared.columns import count_column
from triggerlab.commands.shared.space_columns import in_pieces, joined, parameter_columns, text_column
from triggerlab.core.environment import Input
from triggerlab.core.space import Grammar
from triggerlab.grammars.capabilities import numbers_covering
from triggerlab.grammars.kinds import as_listed
from triggerlab.grammars.listed.space import MOST_PAIRS, Space
from triggerlab.grammars.listed.triggers import AMBIGUOUS, form_classes
from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.grammars.without import speech_weights
from triggerlab.support.arrays import Array, Mask, rows_of, spans
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.progress import tracked
from triggerlab.views.labels import NAMING_COLUMNS, Labels

_FORM_COLUMNS = (*NAMING_COLUMNS, "form", "grammars", "equivalence", "strong_with", "weak_with")


@dataclass(frozen=True, eq=False)
class TriggerTables:
    """What is said of some targets needs no list of the grammars. All the rest does, and is refused without one."""

    space: Space | TheorySpace
    targets: Sequence[Grammar | None]  # none for the whole space, and just None for an input that has no target
    labels: Labels
    inputs: Mapping[Grammar | None, Input]  # for the targets whose learners hear something other than their language

    @cached_property
    def summary(self) -> pl.DataFrame:
        if self.targets:
            return pl.concat(map(self._target_summary, self.targets))
        triggered = triggered_values(self.languages, self._classes)
        return pl.concat(self._value_summary(parameter, hit) for parameter, hit in enumerate(triggered.T))

    def form_frames(self, most: int | None = None) -> Iterator[pl.DataFrame]:
        """For each target, or for the whole space, its first `most` forms."""
        if not self.targets:
            space, licensers = self.listed, np.diff(self.listed.by_form.indptr)
            every = np.arange(len(space.forms))[:most]
            for forms in in_pieces(every, np.ones(len(every), int)):
                texts = [space.forms[form] for form in forms.tolist()]
                frame = self._form_frame(texts, self._classes[:, forms], licensers[forms].tolist())
                yield frame.with_columns(**self._equivalence(forms))
        for target in self.targets[:most]:
            language = self._language(target)
            frame = self._form_frame(language.forms[:most], language.classes[:, :most], language.licensers[:most])
            if self.structures:
                frame = frame.with_columns(**self._equivalence(self.heard_forms(target)[:most]))
            if self.structures and isinstance(target, int) and not self.inputs:
                frame = frame.with_columns(**self._sharers(target, frame.height))
            yield frame.select(pl.lit(language.name).alias("target"), pl.all())

    def relatives(self, target: Grammar) -> tuple[Relatives, list[Array] | None]:
        """How many there are of each kind and, if the grammars are listed, which they are."""
        if isinstance(target, tuple):
            from triggerlab.analyses.theory.targets import relatives_of

            return relatives_of(cast(TheorySpace, self.space), target), None
        (smaller, larger), language_of = self.subsets, self.languages.of
        own = language_of[target]
        supersets = np.flatnonzero(np.isin(language_of, larger[smaller == own]))
        subsets = np.flatnonzero(np.isin(language_of, smaller[larger == own]))
        equivalents = np.flatnonzero((language_of == own) & ~self.listed.only(target))
        return Relatives(len(supersets), len(subsets), len(equivalents)), [supersets, subsets, equivalents]

    def name_of(self, target: Grammar | None) -> str:
        if target is None:
            return "input"
        return cast(TheorySpace, self.space).name_of(target) if isinstance(target, tuple) else self.listed.names[target]

    @property
    def form_count(self) -> int:
        """The rows of `form_frames`."""
        if not self.targets:
            return len(self.space.forms)
        return sum(len(self._language(target).forms) for target in self.targets)

    def _language(self, target: Grammar | None) -> TargetLanguage:
        if not self.space.can_be_listed:
            return self._unlisted_languages[target]
        space, forms = self.listed, self.heard_forms(target)
        return TargetLanguage(
            name=self.name_of(target),
            setting=None if target is None else tuple(space.settings[target].tolist()),
            forms=[space.forms[form] for form in forms.tolist()],
            classes=self._classes[:, forms],
            licensers=np.diff(space.by_form.indptr)[forms].tolist(),
        )

    @cached_property
    def _unlisted_languages(self) -> dict[Grammar | None, TargetLanguage]:
        from triggerlab.analyses.theory.targets import classify_forms  # which loads the diagrams' library

        space, targets = cast(TheorySpace, self.space), cast("Sequence[Setting | None]", self.targets)
        languages: dict[Grammar | None, TargetLanguage] = {}
        for target in tracked(targets, len(targets), "Classifying forms"):
            name, is_own = self.name_of(target), target is not None and target not in self.inputs
            forms = list(space.weighted_language(cast(Setting, target))) if is_own else self._input_forms(target)
            if not forms:
                raise TriggerlabError(f"{name} has no forms, and so no triggers. Choose another --target.")
            languages[target] = TargetLanguage(name, target, forms, *classify_forms(space, forms))
        return languages

    def _input_forms(self, target: Grammar | None) -> list[str]:
        """Those that some grammar licenses, the commonest first. A notice names the others."""
        weights = self.inputs[target].weights
        known = numbers_covering(self.space, weights)
        return sorted((form for form in weights if weights[form] and form in known), key=lambda form: -weights[form])

    def _target_summary(self, target: Grammar | None) -> pl.DataFrame:
        """A row for each of the target's values or, with no target, for every value."""
        parameters, language = self.space.parameters, self._language(target)
        if language.setting is None:
            values = [(place, code) for place, each in enumerate(parameters) for code in range(len(each.values))]
        else:
            values = list(enumerate(language.setting))
        places, codes = np.array(values).T
        classes = language.classes[places]
        found = (classes >= 0) & (classes == codes[:, None])
        return pl.DataFrame(
            {
                "target": language.name,
                "parameter": [parameters[place].name for place, _ in values],
                "value": [parameters[place].spell(code) for place, code in values],
                "global_triggers": found.sum(axis=1),
                "share": pl.Series(evidence_shares(classes, self._chances(target, language), codes), nan_to_null=True),
                "ambiguous": (classes == AMBIGUOUS).sum(axis=1),
                "example": text_column([language.forms[row.argmax()] if row.any() else None for row in found]),
            }
        )

    def _chances(self, target: Grammar | None, language: TargetLanguage) -> Array:
        """Of hearing each of its forms. Those that no grammar licenses are heard too."""
        weights = self.inputs[target].weights if target in self.inputs else speech_weights(self.space, language.name)
        return np.array([weights[form] for form in language.forms], float) / (sum(weights.values()) or 1)

    def _form_frame(self, forms: Sequence[str], classes: Array, licensers: Sequence[int]) -> pl.DataFrame:
        columns = parameter_columns(self.space.parameters, classes, ["~", "*"], _FORM_COLUMNS)
        grammars = count_column(licensers, self.space.size)
        return pl.DataFrame({"form": text_column(forms), **columns, "grammars": grammars})

    # With a list of the grammars

    @cached_property
    def listed(self) -> Space:
        return as_listed(self.space)

    def heard_forms(self, target: Grammar | None) -> Array:
        if target not in self.inputs:
            return self.listed.forms_of(cast(int, target))
        return np.array([self.listed.form_numbers[form] for form in self._input_forms(target)])

    @cached_property
    def languages(self) -> Languages:
        return languages_in(self.listed)

    @cached_property
    def structures(self) -> Structures | None:
        return structures_in(self.listed) if self.space.can_be_listed and has_structures(self.listed) else None

    @cached_property
    def subsets(self) -> tuple[Array, Array]:
        """Pairs of languages, the smaller and the larger."""
        languages = self.languages
        return proper_subsets(languages, np.unique(languages.of[cast("list[int]", self.targets) or slice(None)]))

    @cached_property
    def _classes(self) -> Array:
        return form_classes(self.languages.space)

    def _value_summary(self, position: int, triggered: Mask) -> pl.DataFrame:
        space, classes = self.listed, self._classes[position]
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

    def _equivalence(self, forms: Array) -> dict[str, pl.Series]:
        if not self.structures:
            return {}
        is_shared = np.diff(self.listed.by_form.indptr)[forms] > 1
        kinds = np.where(is_shared, self.structures.strong[forms], -1)
        return {"equivalence": text_column(["weak", "strong", None]).gather(kinds)}

    def _sharers(self, target: int, count: int) -> dict[str, pl.Series]:
        """For the target's first forms, the other grammars that give each the same structure, and a different one."""
        assert self.structures
        space, names = self.listed, text_column(self.listed.names)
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
        languages, (smaller, larger), names = self.languages, self.subsets, text_column(self.listed.names)
        members, pairs = languages.members, languages.counts[smaller] * languages.counts[larger]
        targets = cast("list[int]", self.targets)
        if pairs.sum() > MOST_PAIRS:
            raise TooLargeError(f"Over {MOST_PAIRS:,} pairs of grammars are subsets. Choose a few with --target.")
        for piece in in_pieces(np.arange(len(pairs)), pairs):
            inner, offsets = spans(members.indptr, smaller[piece])
            outer, repeats = spans(members.indptr, larger[piece][rows_of(offsets)])
            subset, superset = members.indices[inner][rows_of(repeats)], members.indices[outer]
            kept = np.isin(subset, targets) | np.isin(superset, targets) | (not targets)
            order = np.flatnonzero(kept)[np.lexsort([superset[kept], subset[kept]])]
            yield pl.DataFrame({"subset": names.gather(subset[order]), "superset": names.gather(superset[order])})
