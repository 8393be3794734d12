"""What a person calls each grammar: by the name that they gave, by its alias, or else by its values.

A grammar whose only name is a long setting is 'english but with NS=yes', from the nearest named grammar. If the space
names none, it goes by the values that are not defaults or first values.
Whole tables keep the grammars' own names.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import polars as pl

from triggerlab.core.parameters import SUSPENDED, default_values, unsuspended
from triggerlab.core.situation import Situation
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import has_diagrams, has_tableaux, is_listed
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.conditions import Setting, differing_values, spell_value
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.errors import TriggerlabError, listing
from triggerlab.views.document import MOST_ITEMS, Note, Table, short_list
from triggerlab.views.glosses import values_in_words

LABEL = "label"
_TARGET_COLUMNS = ("target", "grammar")
_OTHER_COLUMNS = ("source", "destination", "trap", "final", "held", "tried", "kept", "subset", "superset", "states")
NAMING_COLUMNS = (LABEL, "learner", *_TARGET_COLUMNS, *_OTHER_COLUMNS)  # a parameter's column must be called otherwise
LONGEST_HEADING = 20  # characters of a name that may head a column
_LONGEST_CODE = 16  # characters of a name that is only digits or letters, or stands in an aside
_LONGEST_SETTING = 24  # characters, where there is no named grammar to describe it from
_BETWEEN_NAMES = re.compile(r"(, | \+ )")  # in the name of a group of grammars, or of a state that holds several


@dataclass(frozen=True)
class Labels:
    """Every method takes a grammar's own name, as whole tables have it, and leaves any other text as it is."""

    given: Mapping[str, str] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    codes: frozenset[str] = frozenset()  # the names with an alias that are only a number or a setting
    learners: Mapping[str, str] = field(default_factory=dict)  # specs, with the default settings that set them apart
    settings: "LongSettings | None" = None

    def learner(self, spec: str) -> str:
        return self.learners.get(spec, spec)

    def label(self, name: str) -> str:
        """For the `label` column: 'english' for 611, and 'SVO-V2' for L5."""
        return self.given.get(name) or self.aliases.get(name, name)

    def typed(self, name: str) -> str:
        """For an option in a command: 'english' for 611. A name such as L5 stays, unless another was given."""
        return self.label(name) if name in self.given or name in self.codes else name

    def short(self, name: str) -> str:
        """For lists, cells and diagrams: 'english', 'L5' or 'english but with NS=yes'."""
        return self._description(name) or self._group(name) or self.typed(name)

    def title(self, name: str) -> str:
        """For a target in a table, in a legend or on an axis: as `short`, or 'L5 (SVO-V2)' if no name was given."""
        has_two_names = name in self.aliases and name not in self.given and name not in self.codes
        return self.phrase(name) if has_two_names else self.short(name)

    def phrase(self, name: str, *, glossed: bool = False) -> str:
        """For the subject of a sentence, with the other name beside it: 'english (611)' or 'L5 (SVO-V2)'.

        If `glossed`, any values that it is called by are said in the words of their glosses.
        """
        if self.settings and self._description(name):
            return self.settings.phrase(name, glossed=glossed)
        first = self.short(name)
        other = self.aliases.get(name, name) if first == name else name
        is_code = other in self.codes or "=" in other or not other.strip("0123456789*")
        return first if other == first or (is_code and len(other) > _LONGEST_CODE) else f"{first} ({other})"

    def shorts(self, names: Iterable[str]) -> list[str]:
        return [self.short(name) for name in names]

    def titles(self, names: Iterable[str]) -> list[str]:
        return [self.title(name) for name in names]

    def listing(self, names: Iterable[str], total: int | None = None, *, last: str = "and") -> str:
        """As many as fill a line, and then how many more there are."""
        if total is None:
            total = len(names := list(names))
        return short_list(map(self.short, names), total, last=last)

    def headings(self, names: Sequence[str]) -> tuple[list[str], list[Note]]:
        """Headings for a column a grammar, and the key to any that had to be numbered."""
        return brief_headings(self.shorts(names))

    def added(self, frame: pl.DataFrame, column: str = "target") -> pl.DataFrame:
        """A whole table, with the `label` of each target as its last column."""
        if column not in frame.columns or LABEL in frame.columns:
            return frame
        labels = {name: self.label(name) for name in (*self.given, *self.aliases)}
        return frame.with_columns(pl.col(column).replace(labels).alias(LABEL))

    def readable(self, table: Table) -> Table:
        """A table for a person, with labels in place of names in the columns that usually hold grammars."""
        frame = table.frame.drop(LABEL, strict=False) if "target" in table.frame.columns else table.frame
        labels: dict[str, Callable[[str], str]] = {"learner": self.learner}
        labels |= dict.fromkeys(_TARGET_COLUMNS, cache(self.title)) | dict.fromkeys(_OTHER_COLUMNS, cache(self.short))
        labels = {column: spell for column, spell in labels.items() if frame.schema.get(column) == pl.String}
        return replace(table, frame=frame, labels={**labels, **table.labels})

    def relabelled(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The same, for a figure."""
        table = self.readable(Table(frame))
        return table.frame.with_columns(
            pl.col(column).replace({name: spell(name) for name in frame[column].drop_nulls().unique()})
            for column, spell in table.labels.items()
        )

    def beside(self, name: str, other: str, called: str) -> str:
        """For a cell that must say just which grammar it is: from `other`, which is `called` so, if that is briefer."""
        if not (self.settings and self.describes(name)):
            return self.short(name)
        return self.settings.describe_exactly(name, other, called)

    def describes(self, name: str) -> bool:
        """Whether a grammar is called by its values, so that they need not be given beside it."""
        return bool(self._description(name))

    def _description(self, name: str) -> str:
        """Its values, unless it has a name, or was typed more briefly."""
        description = self.settings.describe(name) if self.settings and name not in self.aliases else ""
        typed = self.given.get(name, name)
        return "" if typed != name and len(typed) <= max(len(description), _LONGEST_SETTING) else description

    def _group(self, name: str) -> str:
        parts = _BETWEEN_NAMES.split(name)
        if len(parts) == 1 or not any(map(self._description, parts)):
            return ""
        return "".join("; " if part == ", " else self._description(part) or self.typed(part) for part in parts)


@dataclass(frozen=True, eq=False)
class LongSettings:
    """Describes the grammars of a space, listed or not, that have only their settings for names."""

    space: Space | TheorySpace

    def describe(self, name: str) -> str:
        """'english but with NS=yes', or 'NS=yes and OPT=yes'. It is empty for any text but such a grammar's name."""
        if (setting := self._setting_called(name)) is None:
            return ""
        return self._spell(*self._from_nearest(setting))

    def describe_exactly(self, name: str, other: str, called: str) -> str:
        """With too many values to give them all, it is the name itself."""
        setting, model = self._setting_called(name) or (), self._setting_called(other)
        nearest, changes = self._from_nearest(setting)
        if model and 0 < len(self._changes(setting, model)) < len(changes):
            nearest, changes = called, self._changes(setting, model)
        return self._spell(nearest, changes) if len(changes) <= MOST_ITEMS else name

    def _spell(self, nearest: str, changes: Mapping[int, int]) -> str:
        values = [spell_value(self.space.parameters[place], code) for place, code in changes.items()]
        if nearest:
            return f"{nearest} but with {listing(values, most=MOST_ITEMS)}" if values else ""
        unmarked = "default" if default_values(self.space.parameters) else "first"
        return listing(values, most=MOST_ITEMS) or f"all {unmarked} values"

    def phrase(self, name: str, *, glossed: bool) -> str:
        nearest, changes = self._from_nearest(self._setting_called(name) or ())
        if glossed and changes:
            return f"{nearest + ' but' if nearest else 'the grammar'} {values_in_words(self.space.parameters, changes)}"
        return self.describe(name) if nearest else f"the grammar with {self.describe(name)}"

    def _from_nearest(self, setting: Setting) -> tuple[str, dict[int, int]]:
        """Of equally near grammars, the first that was named."""
        models = self._named or {"": (SUSPENDED,) * len(setting)}
        changes = ((name, self._changes(setting, model)) for name, model in models.items())
        return min(changes, key=lambda pair: len(pair[1]))

    def _changes(self, setting: Setting, model: Setting) -> dict[int, int]:
        return differing_values(setting, unsuspended(self.space.parameters, model))

    def _setting_called(self, name: str) -> Setting | None:
        count = len(self.space.parameters)
        if not self._are_long or (len(name) != count and name.count("=") < count):
            return None
        try:
            setting, spelling = self._look_up(name)
        except TriggerlabError:
            return None
        return setting if spelling == name else None

    def _look_up(self, name: str) -> tuple[Setting, str]:
        if isinstance(self.space, TheorySpace):
            setting = self.space.find(name)
            return setting, self.space.spell(setting)
        grammar = self.space.find(name)
        return tuple(self.space.settings[grammar].tolist()), self.space.spell(grammar)

    @cached_property
    def _named(self) -> dict[str, Setting]:
        return {name: self._look_up(name)[0] for name in self.space.aliases}

    @cached_property
    def _are_long(self) -> bool:
        parameters = self.space.parameters
        if all(len(value) == 1 for parameter in parameters for value in parameter.values):
            return len(parameters) > _LONGEST_CODE
        longest = ",".join(f"{parameter.name}={max(parameter.values, key=len)}" for parameter in parameters)
        return bool(self._named) or len(longest) > _LONGEST_SETTING


def brief_headings(texts: Sequence[str]) -> tuple[list[str], list[Note]]:
    """Headings for some columns. Long ones are numbered instead, and come with a key to print below the table."""
    long = dict.fromkeys(text for text in texts if len(text) > LONGEST_HEADING)
    marks = {text: f"[{number}]" for number, text in enumerate(long, 1)}
    key = "; ".join(f"{mark} {text}" for text, mark in marks.items())
    return [marks.get(text, text) for text in texts], [Note(f"{key}.")] if key else []


def labels_in(space: GrammarSpace, typed: Iterable[str] = ()) -> Labels:
    """`typed` is what the user gave for some grammars."""
    labels = Labels(given_names(space, typed), settings=_long_settings(space))
    if not is_listed(space):
        return labels
    aliases = {space.names[grammar]: alias for alias, grammar in reversed(list(space.aliases.items()))}
    named = [(space.names[grammar], space.plain_name(grammar)) for grammar in space.aliases.values()]
    return replace(labels, aliases=aliases, codes=frozenset(name for name, plain in named if name != plain))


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


def _long_settings(space: GrammarSpace) -> LongSettings | None:
    """A ranking is its own description."""
    return LongSettings(space) if has_diagrams(space) or (is_listed(space) and not has_tableaux(space)) else None
