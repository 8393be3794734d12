"""Why a target is unlearnable, in words that a student can follow: its traps, and the starts that they doom."""

from collections.abc import Mapping, Sequence

from triggerlab.analyses.learnability import explain
from triggerlab.analyses.traps import ARCHIPELAGO, LOCAL_MAXIMUM, NOUNS, SUPERSET, UNREFUTED, ListedTrap, Trap
from triggerlab.analyses.verdicts import AT_RISK, DOOMED, Family, Reasons, TrapKind, Verdict
from triggerlab.core.parameters import Parameter, default_values
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.capabilities import has_parameters, has_tableaux
from triggerlab.grammars.theory.conditions import spell_value
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import percent, short_list
from triggerlab.views.glosses import values_in_words
from triggerlab.views.labels import Labels, labels_of
from triggerlab.views.wording import agreeing, target_phrase

_MOST_VALUES_GLOSSED = 6  # in which one trap differs from the target
_MOST_VALUES_IN_A_CONDITION = 8
_LONGEST_LIST_OF_STARTS = 100  # characters


class Explanation:
    """The sentences on one target. They say what they can of the reasons, whichever algorithm found them."""

    def __init__(self, scenario: Scenario, verdict: Verdict, reasons: Reasons | None = None) -> None:
        assert has_parameters(scenario.space)
        self.scenario, self.verdict, self.reasons = scenario, verdict, reasons or explain(scenario, verdict)
        self.parameters, self.labels = scenario.space.parameters, labels_of([scenario])

    def in_full(self) -> list[str]:
        """To follow the verdict on this target alone: a paragraph on each kind of trap, and one on the starts."""
        traps = [self.kind_sentences(each) for each in self.reasons.traps]
        return self._answer([*traps, self.start_sentences()])

    def in_brief(self, name: str = "") -> str:
        """One paragraph, on the nearest trap of all. `name` is what to call the target."""
        kinds = self.reasons.traps
        traps = " ".join(map(self.kind_sentences, kinds)) if len(kinds) < 2 else self._nearest_of_all()
        question = f"Why not {name or target_phrase(self.scenario)}?"
        return " ".join(self._answer([traps, self.start_sentences()], question))

    def by_families(self) -> list[str]:
        """To go before a table of traps. If its rows are families, the largest of each kind is put into words."""
        if not any(kind.families for kind in self.reasons.traps):
            return [self.in_brief()]
        traps = [
            f"Of {self.number_of(kind.nearest.kind)}, one family has {counted(family.size, 'grammar')}. "
            + self.family_sentences(family, name_the_rest=False)
            for kind in self.reasons.traps
            for family, _ in kind.families[:1]
        ]
        return self._answer([*traps, self._doomed_sentence(self.reasons.doomed_families)])

    def _answer(self, paragraphs: Sequence[str], question: str = "Why?") -> list[str]:
        first, *others = [each for each in paragraphs if each] or [""]
        if not self.reasons.traps:
            first = f"Nothing traps the learner, but it does not stay with a successful grammar. {first}".strip()
        return [f"{question} {first}", *others]

    # Traps

    def kind_sentences(self, traps: TrapKind) -> str:
        """How many traps there are of one kind, and why the one that is most like the target holds a learner."""
        kind = traps.nearest.kind
        if not self.verdict.is_counted:
            trap = traps.nearest
            return f"A learner can end in {_one(kind)}. It is {self._describe(trap)}{self._why_it_holds(trap)}"
        count = self.verdict.traps[kind]
        opening = f"There {agreeing(count, 'is', 'are')} {self.number_of(kind)}"
        if self.verdict.caught:
            opening += f", which {agreeing(count, 'catches', 'catch')} {percent(self.verdict.caught[kind])} of learners"
        which = "It" if count == 1 else "The nearest"
        return f"{opening}. {which} is {self._describe(traps.nearest)}{self._why_it_holds(traps.nearest)}"

    def trap_sentences(self, trap: ListedTrap) -> str:
        """On one trap of a list."""
        opening = f"This is {_one(trap.kind)}, which catches {percent(trap.caught)} of learners"
        return f"{opening}. It is {self._describe(trap)}{self._why_it_holds(trap)}"

    def family_sentences(self, family: Family, *, name_the_rest: bool = True) -> str:
        """A family's whole condition: the values that are not the target's, those that are, and the free ones."""
        model = self._model_phrase
        unlike = {place: code for place, code in family.values.items() if code != self.reasons.model[place]}
        alike = [self.parameters[place].name for place in family.values if place not in unlike]
        sentences = [f"Unlike {model}, its grammars are set {self._in_words(unlike)}."] if unlike else []
        if alike:
            which = listing(alike, most=len(alike)) if name_the_rest else counted(len(alike), "parameter")
            sentences.append(f"They agree with {model} on {which}.")
        if name_the_rest and (free := len(self.parameters) - len(family.values)):
            others = agreeing(free, "parameter", f"{free} parameters")
            sentences.append(f"The other {others} may have any value that the theory allows.")
        return " ".join(sentences)

    def member_sentence(self, family: Family, nearest: Trap) -> str:
        """Why the grammar of a family that is most like the target holds a learner."""
        further = {place: code for place, code in nearest.differences.items() if place not in family.values}
        which = f", which is also set {self._in_words(further)}" if further else ""
        return f"Take the one nearest to {self._model_phrase}{which}: {trap_reason(self.parameters, nearest)}."

    def _nearest_of_all(self) -> str:
        traps = [each.nearest for each in self.reasons.traps]
        nearest = min(traps, key=lambda trap: len(trap.differences))
        numbers = listing([self.number_of(trap.kind) for trap in traps])
        opening = f"There {agreeing(self.verdict.traps[traps[0].kind], 'is', 'are')} {numbers}"
        return (
            f"{opening}. The nearest, {_one(nearest.kind)}, is {self._describe(nearest)}{self._why_it_holds(nearest)}"
        )

    def number_of(self, kind: int) -> str:
        plural = "local maxima" if kind == LOCAL_MAXIMUM else None
        number = counted(self.verdict.traps[kind], NOUNS[kind], plural)
        return f"at least {number}" if kind == ARCHIPELAGO and not self.verdict.all_counted else number

    def _describe(self, trap: Trap) -> str:
        """'L2, which is english but with…'. A name is left out if it only repeats the values."""
        grammar = self.labels.short(trap.example)
        if trap.differences and not has_tableaux(self.scenario.space):  # a ranking is its own description
            is_few = len(trap.differences) <= _MOST_VALUES_GLOSSED
            values = self._in_words(trap.differences) if is_few else f"with {self._as_flags(trap.differences)}"
            description = f"{self._model_phrase} but {values}"
            grammar = f"{grammar}, which is {description}" if has_name(self.labels, trap.example) else description
        return grammar if trap.size == 1 else f"a group of {trap.size:,} grammars that includes {grammar}"

    def _why_it_holds(self, trap: Trap) -> str:
        """To end the sentence that describes the trap."""
        reason = trap_reason(self.parameters, trap)
        if trap.kind in (SUPERSET, UNREFUTED) or not trap.failures:
            return f": {reason}."
        subject = "It fails" if trap.size == 1 else "Between them they fail"
        shortest = min(trap.fails_on, key=lambda form: (len(form.split()), form))
        example = f"{'such as ' if trap.failures > 1 else ''}‘{shortest}’"
        heard = counted(self.reasons.forms, "form")
        return f". {subject} on {trap.failures:,} of the {heard} heard, {example}, but {reason}."

    # Starts

    def start_sentences(self) -> str:
        """The starts that are doomed or at risk: by name if that is short, and otherwise by their values."""
        verdict, few = self.verdict, self.reasons.few_starts
        if verdict.doomed is None:
            return ""
        if verdict.doomed == verdict.starts:
            return "Every start is doomed." if verdict.starts > 1 else ""
        if not verdict.doomed:
            return "No start is doomed, but a learner may move into a trap." if self.reasons.traps else ""
        lists = {fate: self.labels.listing(sorted(names)) for fate, names in few.items()}
        if DOOMED in lists and sum(map(len, lists.values())) <= _LONGEST_LIST_OF_STARTS:
            return f"Doomed: {lists[DOOMED]}." + (f" At risk: {lists[AT_RISK]}." if AT_RISK in lists else "")
        if not (values := self.reasons.dooming_values):
            return ""
        rest = verdict.doomed - self.reasons.doomed_by_values
        share = percent(min(self.reasons.doomed_by_values / verdict.doomed, 0.9999))  # which must not round to 100%
        extent = f"That accounts for {share} of the doomed starts." if rest else "No other start is."
        return f"{self._doomed_sentence(values)} {extent}"

    def _doomed_sentence(self, families: Sequence[Family]) -> str:
        short = [
            self._in_words(each.values) for each in families if 0 < len(each.values) <= _MOST_VALUES_IN_A_CONDITION
        ]
        return f"Any start is doomed {'; or '.join(short)}." if short else self.start_sentences()

    # Names and values

    @property
    def _model_phrase(self) -> str:
        if self.scenario.target is None:
            return "a best fit to the input"
        name = self.scenario.target_name
        return self.labels.short(name) if has_name(self.labels, name) else "the target"

    def _in_words(self, values: Mapping[int, int]) -> str:
        return values_in_words(self.parameters, values)

    def _as_flags(self, values: Mapping[int, int]) -> str:
        return short_list(spell_value(self.parameters[place], code) for place, code in values.items())


def trap_reason(parameters: Sequence[Parameter], trap: Trap) -> str:
    """Why no learner leaves a trap, as a clause."""
    if trap.kind in (SUPERSET, UNREFUTED):
        reason = "it licenses every form heard, so there is never an error to learn from"
        unheard = f", though the target's ‘{trap.refuting_form}’ would refute it if it were heard"
        return reason + unheard if trap.refuting_form else reason
    if trap.helped:
        return "a neighbour licenses a form that it fails on, but this learner never makes that move"
    if trap.kind == ARCHIPELAGO:
        varying = short_list(parameters[place].name for place in trap.varying)
        return f"a learner only changes {varying} back and forth, since no other change mends any error"
    if not trap.neighbours:
        return "it has no neighbour to move to"
    if default_values(parameters):  # some other neighbour may well license what it fails on
        return f"defaults let it try {counted(trap.neighbours, 'neighbour')}, and no such move mends any error"
    if trap.neighbours == 1:
        return "its one neighbour licenses no form that it fails on"
    return f"none of its {trap.neighbours:,} neighbours licenses any form that it fails on"


def has_name(labels: Labels, grammar: str) -> bool:
    """Whether a person calls it something other than its values."""
    return "=" not in labels.short(grammar) and labels.short(grammar) == labels.typed(grammar)


def _one(kind: int) -> str:
    return f"{'an' if kind in (ARCHIPELAGO, UNREFUTED) else 'a'} {NOUNS[kind]}"
