"""What `triggers --pairs` gives: the forms that lead each source toward each target."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from triggerlab.analyses.languages.triggers import LocalTriggers, local_triggers
from triggerlab.commands.shared.space_columns import in_pieces, text_column
from triggerlab.grammars.listed.space import Space
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError, counted
from triggerlab.support.progress import tracked
from triggerlab.views.document import MOST_ITEMS, MOST_ROWS, Block, Note, Table
from triggerlab.views.labels import Labels

MOST_STEPS = 2 * 10**10  # a step is 64 forms checked along one move
MOST_TRIGGERS = 500_000_000
_TARGETS_DESCRIBED = 3
_LEGEND = (
    "A local trigger is a form of the target that the source fails on, and that a neighbour closer to the target "
    "licenses. The relation is that of the source's language to the target's."
)


@dataclass(frozen=True, eq=False)
class LocalTriggerTable:
    space: Space
    targets: list[int]
    by_form: bool  # a row for each trigger, not for each pair
    labels: Labels
    heard: Mapping[int, Array]  # the forms of each target that has an input

    def frames(self) -> Iterator[pl.DataFrame]:
        if self.by_form and self._tally[0] > MOST_TRIGGERS:
            raise TooLargeError(f"There are {self._tally[0]:,} local triggers. Choose some targets with --target.")
        for target, found in self._by_target():
            yield from self._frames_for(target, found)

    def blocks(self) -> list[Block]:
        total = self._tally[0] if self.by_form else len(self.targets) * (len(self.space) - 1)
        frames: list[pl.DataFrame] = []
        for target in self.targets:
            frame = next(self._frames_for(target, local_triggers(self.space, target, self.heard.get(target))))
            if not self.by_form and total > MOST_ROWS:
                frame = frame.sort("local_triggers", maintain_order=True)
            frames.append(frame)
            if sum(map(len, frames)) >= MOST_ROWS:
                break
        return [self._verdict, Table(pl.concat(frames), total_rows=total, shorten="if long"), Note(_LEGEND)]

    @property
    def _verdict(self) -> str:
        space, (_, lacking) = self.space, self._tally
        place = f"In {space.name}{', among the forms heard' if self.heard else ''}"
        if not lacking:
            return f"{place}, every source with another language has a local trigger toward {self._goal}."
        count = sum(number for number, _ in lacking.values())
        if len(lacking) <= _TARGETS_DESCRIBED:
            cases = []
            for target, (number, first) in lacking.items():
                named = self.labels.listing(space.names_of(first), last="or")
                sources = named if number == len(first) else counted(number, "source")
                cases.append(f"toward {self.labels.phrase(space.names[target])} from {sources}")
            return f"{place}, there is no local trigger {', nor '.join(cases)}."
        names = [space.names[target] for target in lacking]
        targets = self.labels.listing(names) if len(names) <= MOST_ITEMS else counted(len(names), "target")
        return f"{place}, {count:,} source-target pairs have no local trigger, toward {targets}."

    @property
    def _goal(self) -> str:
        return self.labels.phrase(self.space.names[self.targets[0]]) if len(self.targets) == 1 else "every target"

    @cached_property
    def _tally(self) -> tuple[int, dict[int, tuple[int, Array]]]:
        """How many triggers there are; and by target, how many sources need one and have none, with the first few."""
        space, total, lacking = self.space, 0, {}
        for target, found in self._by_target():
            total += int(found.counts.sum())
            sources = np.flatnonzero((found.counts == 0) & (space.language_of != space.language_of[target]))
            if len(sources):
                lacking[target] = len(sources), sources[:MOST_ITEMS].copy()
        return total, lacking

    def _by_target(self) -> Iterator[tuple[int, LocalTriggers]]:
        space = self.space
        words = (space.sizes[self.targets] // 64 + 8).sum()
        if len(self.targets) > 1 and (len(space.changes.to) + space.settings.size) * words > MOST_STEPS:
            raise TooLargeError(
                f"Local triggers toward {len(self.targets):,} targets of {space.name} are a long job. "
                f'Choose some, as in --target "{space.names[self.targets[0]]}".'
            )
        for target in tracked(self.targets, len(self.targets), "Finding local triggers"):
            yield target, local_triggers(space, target, self.heard.get(target))

    def _frames_for(self, target: int, found: LocalTriggers) -> Iterator[pl.DataFrame]:
        space, (names, forms) = self.space, self._texts
        forms, sources = forms.gather(space.forms_of(target)), np.flatnonzero(~space.only(target))
        if self.by_form:
            for piece in in_pieces(sources, np.full(len(sources), len(forms) // 8 + 1)):
                octets = found.bits[piece].astype("<u8").view(np.uint8)
                row, form = np.nonzero(np.unpackbits(octets, axis=1, bitorder="little"))
                yield self._with_target(target, source=names.gather(piece[row]), form=forms.gather(form))
            return
        shared = found.shared[sources]
        inside, around = shared == space.sizes[sources], shared == len(forms)
        tests = {"disjoint": shared == 0, "equal": inside & around, "subset": inside, "superset": around}
        relation = np.select(list(tests.values()), range(len(tests)), len(tests))
        yield self._with_target(
            target,
            source=names.gather(sources),
            relation=text_column([*tests, "overlapping"]).gather(relation),
            local_triggers=found.counts[sources],
            example=forms.extend_constant(None, 1).gather(found.first[sources]),
        )

    def _with_target(self, target: int, **columns: pl.Series | Array) -> pl.DataFrame:
        return pl.DataFrame(columns).select(pl.lit(self.space.names[target]).alias("target"), pl.all())

    @cached_property
    def _texts(self) -> tuple[pl.Series, pl.Series]:
        return text_column(self.space.names), text_column(self.space.forms)
