"""What a person calls each grammar: by the name that they gave, or else by its alias."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from triggerlab.core.situation import Situation
from triggerlab.core.space import GrammarSpace
from triggerlab.spaces.capabilities import has_diagrams, is_listed
from triggerlab.views.document import Table

LABEL = "label"
_TARGET_COLUMNS = ("target", "grammar")
_OTHER_COLUMNS = ("source", "destination", "trap", "final", "held", "tried", "kept", "subset", "superset", "states")
NAMING_COLUMNS = (LABEL, "learner", *_TARGET_COLUMNS, *_OTHER_COLUMNS)  # a parameter's column must be called otherwise
_LONGEST_ASIDE = 16


@dataclass(frozen=True)
class Labels:
    """Every method takes a grammar's own name, as whole tables have it, and leaves any other text as it is."""

    given: Mapping[str, str] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    codes: frozenset[str] = frozenset()  # the names with an alias that are only a number or a setting
    learners: Mapping[str, str] = field(default_factory=dict)  # specs, with the default settings that set them apart

    def learner(self, spec: str) -> str:
        return self.learners.get(spec, spec)

    def label(self, name: str) -> str:
        """For the `label` column: 'english' for 611, and 'SVO-V2' for L5."""
        return self.given.get(name) or self.aliases.get(name, name)

    def short(self, name: str) -> str:
        """For lists, cells and diagrams: 'english' for 611. A name such as L5 stays, unless another was given."""
        return self.label(name) if name in self.given or name in self.codes else name

    def title(self, name: str) -> str:
        """For a target in a table, in a legend or on an axis: 'english', or 'L5 (SVO-V2)' if no name was given."""
        return self.label(name) if name in self.given or name in self.codes else self.phrase(name)

    def phrase(self, name: str) -> str:
        """For the subject of a sentence, with the other name beside it: 'english (611)' or 'L5 (SVO-V2)'."""
        first = self.short(name)
        other = self.aliases.get(name, name) if first == name else name
        is_long_code = len(other) > _LONGEST_ASIDE and (other in self.codes or not other.strip("0123456789*"))
        return first if other == first or is_long_code else f"{first} ({other})"

    def shorts(self, names: Iterable[str]) -> list[str]:
        return [self.short(name) for name in names]

    def titles(self, names: Iterable[str]) -> list[str]:
        return [self.title(name) for name in names]

    def added(self, frame: pl.DataFrame, column: str = "target") -> pl.DataFrame:
        """A whole table, with the `label` of each target as its last column."""
        if column not in frame.columns or LABEL in frame.columns:
            return frame
        labels = {name: self.label(name) for name in self._renamed}
        return frame.with_columns(pl.col(column).replace(labels).alias(LABEL))

    def readable(self, table: Table) -> Table:
        """A table for a person, with labels in place of names in the columns that usually hold grammars."""
        return replace(table, frame=self.relabelled(table.frame))

    def relabelled(self, frame: pl.DataFrame) -> pl.DataFrame:
        if "target" in frame.columns:
            frame = frame.drop(LABEL, strict=False)
        for columns, spell in ((_TARGET_COLUMNS, self.title), (_OTHER_COLUMNS, self.short)):
            present = [name for name in columns if frame.schema.get(name) == pl.String]
            frame = frame.with_columns(pl.col(present).replace({name: spell(name) for name in self._renamed}))
        if frame.schema.get("learner") == pl.String:
            frame = frame.with_columns(pl.col("learner").replace(self.learners))
        return frame

    @property
    def _renamed(self) -> set[str]:
        return {*self.given, *self.aliases}


def labels_in(space: GrammarSpace, typed: Iterable[str] = ()) -> Labels:
    """`typed` is what the user gave for some grammars."""
    if is_listed(space):
        aliases = {space.names[grammar]: alias for alias, grammar in reversed(list(space.aliases.items()))}
        named = [(space.names[grammar], space.plain_name(grammar)) for grammar in space.aliases.values()]
        codes = frozenset(name for name, plain in named if name != plain)
        return Labels(given_names(space, typed), aliases, codes)
    return Labels(given_names(space, typed))


def labels_of(situations: Sequence[Situation]) -> Labels:
    """For some scenarios in one space, with the names that were given for their targets."""
    given = {each.target_name: each.given_name for each in situations if each.given_name}
    return replace(labels_in(situations[0].space), given=given)


def given_names(space: GrammarSpace, typed: Iterable[str]) -> dict[str, str]:
    """For each grammar that was typed as a name or an alias, the first such text.

    In a large theory, a grammar with no name goes by the values that were typed, and not by its dozens of digits.
    """
    if is_listed(space):
        owners = {alias: space.names[grammar] for alias, grammar in space.aliases.items()}
    elif has_diagrams(space):
        typed = [text.strip() for text in typed if text != "all"]
        unnamed = {text: setting for text in typed if (setting := space.find(text)) not in space.aliases.values()}
        owners = {text: space.name_of(setting) for text, setting in (unnamed | space.aliases).items()}
    else:
        return {}
    folded = {alias.casefold(): name for alias, name in owners.items()}
    aliased = set(owners.values())
    given: dict[str, str] = {}
    for text in map(str.strip, typed):
        if text in aliased and text not in owners:
            given.setdefault(text, text)
        elif name := owners.get(text) or folded.get(text.casefold()):
            given.setdefault(name, text)
    return given
