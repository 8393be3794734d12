"""The settings of the Triggering Learning Algorithm, and the words of its traces. Its rule is in `rule.py`.

The plain learner's chain is all that the main job needs, so the simulators are imported on first use.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, Self, cast

from triggerlab.core.branches import Branches
from triggerlab.core.environment import Environment
from triggerlab.core.learner import ErrorDrivenMoves, Learner, Step
from triggerlab.core.parameters import find_parameters
from triggerlab.core.process import Phase, Process, States
from triggerlab.core.runs import Simulator
from triggerlab.core.settings import setting
from triggerlab.core.situation import Situation
from triggerlab.core.space import GrammarSpace
from triggerlab.core.speech import Speech, drawn_speech
from triggerlab.grammars.capabilities import has_diagrams, in_listed_space, in_theory
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.learning.finite.alike_forms import heard_by_class
from triggerlab.learning.needs import check_chain_size, listed_situation
from triggerlab.learning.tla.chain import Variant, informed_branches, lumped_branches, lumped_states, plain_branches
from triggerlab.learning.tla.proposals import (
    INFORMED,
    RANDOM,
    NearestInDiagram,
    Proposals,
    RandomProposals,
    informed_proposals,
)
from triggerlab.learning.tla.rule import FAILS_TOO, FROZEN, LICENSED, NO_PROPOSAL, PROPOSAL_WORKS, TlaRule, TlaState
from triggerlab.markov import MarkovChain
from triggerlab.support.arrays import Array

if TYPE_CHECKING:
    from triggerlab.grammars.theory.compiled import CompiledTheory
    from triggerlab.grammars.theory.scenario import TheoryScenario

MOST_PAIRS_TIMES_FORMS = 10**11
MOST_FROZEN_SENTENCES = 100_000

# Past this many proposals times forms heard, hearing each sentence is quicker than building a chain to jump on.
_MOST_WORK_TO_JUMP = 250_000_000
_WORK_A_PROPOSAL = 200
_MOST_BITS_TO_SKIP = 2**31


@dataclass(frozen=True, kw_only=True)
class Tla(Learner):
    """On an error, try one change of one parameter, and keep it only if it licenses the form."""

    name = "tla"
    source = "Gibson and Wexler 1994; variants from Niyogi and Berwick 1996 and Turkel 1997"

    greedy: bool = setting(True, "no: keep the change even if it fails too")
    neutral: float = setting(0.0, "the chance of keeping a change that fails too")
    propose: Literal["neighbour", "any", "parsing", "nearest", "smallest"] = setting(
        "neighbour",
        "any: any other grammar; parsing: any that licenses the form; nearest, smallest: of those, one with the "
        "fewest changes, or the fewest forms",
    )
    freeze: tuple[str, ...] = setting((), "parameters that cannot change at first, joined by +")
    until: int = setting(50, "how many sentences the freeze lasts")
    memory: int = setting(0, "a change must also license this many earlier forms")
    hypotheses: int = setting(1, "how many grammars are held, and tried in turn")

    def __post_init__(self) -> None:
        self.require(0 <= self.neutral <= 1, "neutral must be a chance from 0 to 1")
        self.require(self.greedy or not self.neutral, "greedy=no already keeps every change, so leave out neutral")
        if self.parses and not self.memory:
            self.require(not self.leniency, "no proposal fails, so leave out greedy and neutral")
        self.require(bool(self.freeze) or self.until == Tla.until, "until needs a parameter, as in freeze=P3")
        self.require(0 <= self.until <= MOST_FROZEN_SENTENCES, f"until can be at most {MOST_FROZEN_SENTENCES:,}")
        self.require(0 <= self.memory <= 1_000, "memory must be from 0 to 1,000")
        self.require(1 <= self.hypotheses <= 1_000, "hypotheses must be from 1 to 1,000")
        if self.memory and self.hypotheses == 1:
            self.require(self.greedy, "every change is kept, so leave out memory or greedy")

    @property
    def leniency(self) -> float:
        """The chance of keeping a proposal that fails."""
        return self.neutral if self.greedy else 1.0

    @property
    def parses(self) -> bool:
        """Whether it proposes only grammars that license the form."""
        return self.propose in ("parsing", *INFORMED)

    @property
    def plain(self) -> bool:
        """Whether its whole state is one grammar."""
        return not self.memory and self.hypotheses == 1

    @property
    def stopped_from_outside(self) -> bool:
        """The hypotheses before a successful one would go on changing."""
        return self.hypotheses > 1

    @property
    def error_driven_moves(self) -> ErrorDrivenMoves | None:
        if not self.plain or self.propose in INFORMED:
            return None
        until = self.until if self.freeze else 0
        return ErrorDrivenMoves(self.propose == "neighbour", self.leniency, self.freeze, until)

    def rule(self, situation: Situation, speech: Speech) -> TlaRule:
        space = situation.compiled_space(speech.forms, freeze=self.freeze, parsing=self.parses)
        proposals: Proposals
        if self.propose == "nearest" and has_diagrams(situation.space):
            proposals = NearestInDiagram(cast("CompiledTheory", space))
        elif self.propose in INFORMED:
            proposals = informed_proposals(listed_situation(self, situation).space, self.propose, speech.forms)
        else:
            proposals = RandomProposals(RANDOM.index(self.propose))
        return TlaRule(
            space=space,
            hypotheses=self.hypotheses,
            proposals=proposals,
            leniency=float(self.leniency),
            memory=self.memory,
            frozen_until=self.until if self.freeze else 0,
        )

    def further_need(self, space: GrammarSpace) -> str:
        if self.propose not in INFORMED or space.can_be_listed:
            return ""
        if self.propose == "smallest":
            return "a list of every grammar with the size of its language"
        return "" if has_diagrams(space) else "a list of every grammar"

    def with_freeze(self, parameter: str, until: int) -> Self | None:
        return None if self.freeze else replace(self, freeze=(parameter,), until=until)

    def explain(self, situation: Situation, step: Step) -> tuple[str, str]:
        return _explain(step.rule, situation, step, self.parses)

    def state_name(self, situation: Situation, state: TlaState) -> str | None:
        return " + ".join(situation.names_of(state.hypotheses)) if self.hypotheses > 1 else None

    def process(self, situation: Situation) -> Process:
        listed = listed_situation(self, situation)
        hears_population = self.plain and listed.heard is not None and not listed.exact  # and so nearly every form
        by_class = self._goes_by_class(listed) or (hears_population and self.propose == "neighbour")
        heard = heard_by_class(listed.space, listed.environment) if by_class else listed.environment
        states, later, initial = self._branches(listed, heard)

        def chain(branches: Branches) -> MarkovChain:
            moving = branches.chain(heard)
            if self.stopped_from_outside and listed.stops_at_success:
                return moving.absorbing(states.succeeding(listed.goal))
            return moving

        initial_phase = Phase(chain(initial), self.until, branches=initial) if initial else None
        return Process(states=states, chain=chain(later), initial_phase=initial_phase, branches=later)

    def accelerated(self, situation: Situation, sentences: int) -> Simulator | None:
        from triggerlab.learning.finite.jumps import jump_simulator

        if in_theory(situation):
            return self._theory_jump_simulator(situation, sentences)
        if not in_listed_space(situation):
            return None
        jumps = jump_simulator(self, situation) if self.plain and self._chain_is_cheap(situation) else None
        return jumps or self.skipping_simulator(situation, sentences)

    def skipping_simulator(self, listed: ListedScenario, sentences: int) -> Simulator | None:
        from triggerlab.learning.driver import Driver
        from triggerlab.learning.tla.skipping import skipping_rule

        speech = drawn_speech(listed.schedule, sentences)
        if len(listed.space) * len(speech.forms) > _MOST_BITS_TO_SKIP:
            return None
        rule = self.rule(listed, speech)
        quicker = skipping_rule(rule, listed, speech.forms, only_neighbours=self.propose == "neighbour")
        return Driver(self, listed, speech, quicker, self.stop_rule(listed, rule)).simulate

    def _theory_jump_simulator(self, scenario: "TheoryScenario", sentences: int) -> Simulator | None:
        from triggerlab.learning.driver import Driver
        from triggerlab.learning.tla.theory_jumps import jumping_rule

        if not self.plain or self.propose != "neighbour" or self.leniency or scenario.later:
            return None
        speech = drawn_speech(scenario.schedule, sentences)
        rule = self.rule(scenario, speech)
        if (quicker := jumping_rule(rule, scenario)) is None:
            return None
        undrawn = speech._replace(scripted=True)
        return Driver(self, scenario, undrawn, quicker, self.stop_rule(scenario, rule)).simulate

    def _goes_by_class(self, listed: ListedScenario) -> bool:
        """With a branch for every pair of grammars, it pays to take forms, or grammars, that act alike as one."""
        return self.plain and self.propose in ("any", "parsing") and not (listed.noise or listed.exact)

    def _branches(self, listed: ListedScenario, environment: Environment) -> tuple[States, Branches, Branches | None]:
        """The states, their branches, and those that hold instead while a parameter is frozen."""
        space, forms, exact = listed.space, environment.forms, listed.exact
        if self.propose in ("any", "parsing"):
            work = len(space) ** 2 * len(forms)
            check_chain_size(self.spec, space, work, MOST_PAIRS_TIMES_FORMS, "pairs of grammars times forms")
        variant = Variant(self.spec, self.propose, self.leniency, self.memory, self.hypotheses)
        frozen = tuple(find_parameters(space.parameters, self.freeze))
        if not self.plain:
            from triggerlab.learning.tla.composed_chain import composed_branches

            return composed_branches(space, variant, forms, frozen, exact)
        if self.propose in INFORMED:
            initial = informed_branches(space, variant, forms, frozen, exact) if frozen else None
            return States.of_grammars(len(space)), informed_branches(space, variant, forms, (), exact), initial
        if self._goes_by_class(listed) and listed.success_only:
            states = lumped_states(listed, environment, frozen)
            initial = lumped_branches(variant, space, states, frozen) if frozen else None
            return states, lumped_branches(variant, space, states, ()), initial
        initial = plain_branches(space, variant, frozen, exact) if frozen else None
        return States.of_grammars(len(space)), plain_branches(space, variant, (), exact), initial

    def _chain_is_cheap(self, listed: ListedScenario) -> bool:
        proposals = len(listed.space.moves.to) if self.propose == "neighbour" else len(listed.space) ** 2
        return proposals * (_WORK_A_PROPOSAL + len(listed.environment.forms)) <= _MOST_WORK_TO_JUMP


def _explain(rule: TlaRule, situation: Situation, step: Step, parses: bool) -> tuple[str, str]:
    """The grammars tried, and a clause on each hypothesis that the form reached."""
    tried, clauses = [], []
    for hypothesis, outcome in enumerate(step.after.outcomes.tolist()):
        if outcome == PROPOSAL_WORKS or outcome >= FAILS_TOO:
            tried.append(situation.name_of(step.after.tried[hypothesis]))
        clauses.append(_clause(rule, situation, step, hypothesis, parses))
        if outcome in (LICENSED, PROPOSAL_WORKS):
            break
    return ", ".join(tried), "; then ".join(clauses)


def _clause(rule: TlaRule, situation: Situation, step: Step, hypothesis: int, parses: bool) -> str:
    grammar, proposal = step.before.hypotheses[hypothesis], step.after.tried[hypothesis]
    outcome = step.after.outcomes[hypothesis]
    who = situation.short_name(grammar, hypothesis + 1 if rule.hypotheses > 1 else None)
    if outcome == LICENSED:
        return f"{who} licenses it, so it stays"
    if outcome == NO_PROPOSAL:
        lack = "no grammar licenses it" if parses else "the parameter picked has no legal change"
        return f"{who} fails, but {lack}"
    change = situation.change_phrase(grammar, proposal)
    if outcome == FROZEN:
        return f"{who} fails, but {change} is frozen until sentence {rule.frozen_until + 1:,}"
    if outcome == PROPOSAL_WORKS:
        return f"{who} fails, but {change} licenses it, so the change is kept"
    fault = "fails too"
    if outcome != FAILS_TOO:
        earlier = situation.space.spell_form(_latest_failure(rule, step, proposal))
        fault = f"licenses it but not the earlier ‘{earlier}’"
    kept = (step.after.hypotheses[hypothesis] == proposal).all()
    return f"{who} fails, and {change} {fault}, {'but is kept anyway' if kept else 'so it is undone'}"


def _latest_failure(rule: TlaRule, step: Step, proposal: Array) -> int:
    recent = step.before.recent
    earlier = (recent[(step.sentence - 1 - ago) % len(recent)] for ago in range(1, rule.memory + 1))
    return next(step.speech.forms[form] for form in earlier if not rule.space.licenses(proposal, form))
