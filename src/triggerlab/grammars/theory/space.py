"""A theory whose grammars are too many to list. A grammar is a setting, and sets of them are decision diagrams."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from triggerlab.core.forms import NumberedForms
from triggerlab.core.parameters import SUSPENDED, Parameter, default_values
from triggerlab.grammars.theory.conditions import Setting, Test, differing_values
from triggerlab.grammars.theory.deriving.languages import language_of, licensers_of, licensing_more
from triggerlab.grammars.theory.deriving.semirings import Weight
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.names import GrammarNames
from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.support.arrays import Array
from triggerlab.support.caching import Cache, cached_on_owner, cached_property, fields_of
from triggerlab.support.errors import TriggerlabError, as_typed, check_limits, counted, unknown

if TYPE_CHECKING:
    from triggerlab.grammars.theory.sets.diagrams import Grammars, GrammarSets

MOST_NEIGHBOURS = 100_000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TheorySpace(NumberedForms):
    name: str
    theory: RuleTheory
    description: str = ""
    notices: tuple[str, ...] = ()
    why_unlisted: str = ""
    forms: Sequence[str] = ()  # not all of them, which are too many: only those that `with_forms` has numbered
    moves_pick_pinned: bool = False  # only for a simulation that began before 0.3.0

    def __repr__(self) -> str:
        return f"<TheorySpace {self.name}: {self.dimensions}>"

    def __getstate__(self) -> dict[str, Any]:
        return fields_of(self)

    @property
    def cache(self) -> Cache:
        return self.theory.cache

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.theory.written.parameters

    @property
    def free_parameters(self) -> list[int]:
        """The places of the parameters that a move picks from."""
        return list(range(len(self.parameters))) if self.moves_pick_pinned else self.theory.free_parameters

    @property
    def sets(self) -> "GrammarSets":
        return self.theory.sets

    @property
    def size(self) -> int:
        """How many grammars are legal."""
        return self.sets.count(self.sets.legal)

    @property
    def dimensions(self) -> str:
        return f"{counted(self.size, 'grammar')}, {counted(len(self.parameters), 'parameter')}"

    @property
    def can_be_listed(self) -> bool:
        return False

    @property
    def words(self) -> frozenset[str]:
        return self.theory.written.words

    @cached_property
    def aliases(self) -> dict[str, Setting]:
        """The named grammars that are legal."""
        written = self.theory.written
        return {grammar.name: grammar.setting for grammar in written.named if not written.objections[grammar.name]}

    @cached_property
    def spellings(self) -> GrammarNames:
        return GrammarNames(self.theory.written)

    @property
    def example(self) -> str:
        """A grammar to suggest in a message."""
        return next(iter(self.aliases), None) or self.name_of(self.sets.first(self.sets.legal))

    # By name, for people and for their own learners

    def language(self, grammar: str) -> list[str]:
        """The forms that a grammar licenses."""
        return list(self.weighted_language(self.find(grammar)))

    def licenses(self, grammar: str, form: str) -> bool:
        """Whether a grammar licenses a form."""
        if form in self.theory.known_licensers:  # as all that a learner hears are
            return self.sets.contains(self.theory.known_licensers[form], self.find(grammar))
        if self.theory.written.is_infinite:
            return self.theory.licenses(self.find(grammar), form)
        return form in self.weighted_language(self.find(grammar))

    def neighbours(self, grammar: str) -> list[str]:
        """The grammars that differ from this one in exactly one parameter."""
        return [self.name_of(setting) for setting in self.neighbours_of(self.find(grammar))]

    def proposals(self, grammar: str) -> list[str]:
        """The neighbours that a move may propose: those in which what comes into play has its default."""
        setting, defaults = self.find(grammar), default_values(self.parameters)
        waiting = {parameter: default for parameter, default in defaults.items() if setting[parameter] == SUSPENDED}
        return [self.name_of(each) for each in self.neighbours_of(setting, waiting)]

    def setting(self, grammar: str) -> dict[str, str]:
        """A grammar's value for each parameter, with '*' where it is suspended."""
        return {parameter.name: parameter.spell(code) for parameter, code in zip(self.parameters, self.find(grammar))}

    @within_node_limit
    def find(self, grammar: str | int) -> Setting:
        """The grammar with this name or these values. As in the file, the others are first values, or suspended."""
        text = str(grammar).strip()
        if text in self.aliases:
            return self.aliases[text]
        fixed = self._values(text)
        setting = self.spellings.completed(fixed)
        if not (objection := self.theory.written.objection(setting)):
            return setting
        fits = self.sets.fitting(fixed)
        if self.sets.count(fits) != 1:
            raise self.spellings.illegal(text, objection)
        return self.sets.first(fits)

    @within_node_limit
    def matching(self, text: str) -> "Grammars":
        """The grammar with this name, or all that have these values, as in 'NS=no'."""
        fits = self.sets.fitting(self._values(text))
        if not fits.satisfiable():
            raise TriggerlabError(
                f"No legal grammar of {self.name} has {text}. `show {as_typed(self.name)}` gives the conditions."
            )
        return fits

    # By setting

    @within_node_limit
    def plainest(self, fixed: Mapping[int, int]) -> Setting | None:
        """A legal grammar with these values. As in the file, the others are first values, if that is legal."""
        setting, fits = self.spellings.completed(fixed), self.sets.fitting(fixed)
        if self.sets.contains(fits, setting):
            return setting
        return self.sets.first(fits) if fits.satisfiable() else None

    @within_node_limit
    def with_language(self, forms: Sequence[str]) -> Setting | None:
        """A grammar that licenses just these forms."""
        supersets = self.supersets_of(forms)
        speakers = supersets & ~licensing_more(self.theory.written, self.sets, forms, supersets)
        return self.sets.first(speakers) if speakers.satisfiable() else None

    def name_of(self, setting: Sequence[int]) -> str:
        """The file's name for it, or else its setting, which `find` can read."""
        return self._first_names.get(tuple(setting)) or self.spell(setting)

    def names_of(self, settings: Array) -> list[str]:
        return [self.name_of(setting) for setting in settings.tolist()]

    def spell(self, setting: Sequence[int]) -> str:
        return self.spellings.spell(setting)

    def marked_values(self, setting: Sequence[int]) -> list[str]:
        """A grammar's values other than defaults and first values, as a `grammar` line would give them."""
        marked = differing_values(setting, self.theory.written.usual_values)
        return [Test(number, value).spell(self.parameters) for number, value in marked.items()]

    def weighted_language(self, setting: Sequence[int]) -> dict[str, Weight]:
        return _language(self.theory, tuple(setting))

    @within_node_limit
    def neighbours_of(self, setting: Sequence[int], fixed: Mapping[int, int] | None = None) -> list[Setting]:
        """Those that fit any `fixed` values."""
        from triggerlab.grammars.theory.sets.neighbours import neighbours_of

        around = neighbours_of(self.sets, setting) & self.sets.fitting(fixed or {})
        limits = [(self.sets.count(around), MOST_NEIGHBOURS, "neighbours")]
        check_limits(self.name_of(setting), limits, "Ask about single grammars instead.")
        return sorted(self.sets.each(around))

    # Forms

    @within_node_limit
    def licensers(self, forms: Sequence[str]) -> "list[Grammars]":
        """For each form, the settings that derive it. They are smaller for not leaving out the illegal ones."""
        missing = [form for form in forms if form not in self.theory.known_licensers]
        if missing:
            self.theory.known_licensers.update(zip(missing, licensers_of(self.theory.written, self.sets, missing)))
        return [self.theory.known_licensers[form] for form in forms]

    @within_node_limit
    def licensed_among(self, forms: Iterable[str]) -> list[str]:
        """The forms, of these, that some grammar licenses."""
        forms = list(forms)
        return [form for form, each in zip(forms, self.licensers(forms)) if (each & self.sets.legal).satisfiable()]

    @within_node_limit
    def supersets_of(self, forms: Sequence[str]) -> "Grammars":
        """The legal grammars that license all of these forms."""
        return self.sets.intersection(dict.fromkeys(self.licensers(forms))) & self.sets.legal

    def with_forms(self, forms: Iterable[str]) -> Self:
        """The same space, with these forms numbered in alphabetical order. It shares its diagrams with this one."""
        return replace(self, forms=sorted(set(forms)))

    def _values(self, text: str) -> dict[int, int]:
        if fixed := self.spellings.values_in(text):
            return fixed
        sample = Test(0, 1).spell(self.parameters)
        advice = f'Give a name that `show {as_typed(self.name)}` lists, or values, as in "{sample}".'
        raise unknown(f"grammar of {self.name} called", text, self.aliases, advice)

    @cached_property
    def _first_names(self) -> dict[Setting, str]:
        return {setting: name for name, setting in reversed(self.aliases.items())}


@cached_on_owner(keep=8)
def _language(theory: RuleTheory, setting: Setting) -> dict[str, Weight]:
    return language_of(theory.written, setting)
