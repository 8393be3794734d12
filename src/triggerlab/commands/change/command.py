"""`change`: a population of speakers over generations."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from triggerlab.analyses.change import (
    Acquisition,
    ExactAcquisition,
    ListedRoster,
    Roster,
    SimulatedAcquisition,
    Variants,
    follow,
    has_exact_outcomes,
)
from triggerlab.analyses.theory.change import TheoryRoster
from triggerlab.commands.change import words
from triggerlab.commands.change.communities import MOST_SHARES, TableLike, read_communities
from triggerlab.commands.shared.conditions import Condition, Vary, condition_columns
from triggerlab.commands.shared.loading import SpaceLike, load, load_learners, several
from triggerlab.commands.shared.options import option
from triggerlab.commands.shared.population import Population
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.study import Counts, Learners, Study, chosen_seed, one_count, plan, seed_notice
from triggerlab.core.parameters import find_parameter
from triggerlab.core.scenario import Scenario
from triggerlab.core.space import Grammar
from triggerlab.grammars.capabilities import in_listed_space, is_listed
from triggerlab.grammars.kinds import as_parameter_space
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.learning.catalogue import DEFAULT_LEARNER
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.parallel import Pool, Scheduler
from triggerlab.support.progress import tracked
from triggerlab.support.specs import read_count
from triggerlab.views.document import Block
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_GENERATIONS = 100_000

EXAMPLES = (
    "change v2 --population english --after 64",
    "change v2 --population L5:0.9,L8:0.1 --plot change.png",
    "change v2 --network villages.csv --population speakers.csv --population german --parameter P3",
    "change v2 --population english --teachers 1 --learner bayes:choose=draw --after 2",
)
OPTIONS = {
    "population": option(
        list[str],
        "G",
        "The first generation: a grammar, all, a mixture such as L5:0.7,L6:0.3, or a table of node, grammar and share.",
    ),
    "network": option(str, "FILE", "Communities, as a table of listener, speaker and weight."),
    "teachers": option(str, "N", "How many speakers each child hears: all, or 1."),
    "parameter": option(str, "NAME", "Follow the values of this parameter, instead of whole languages."),
    "generations": option(str, "N", "How many generations follow the first."),
}


@command(OPTIONS)
def change(
    space: SpaceLike,
    *,
    population: Population | TableLike,
    network: TableLike | None = None,
    teachers: int | str = "all",
    parameter: str | None = None,
    learner: Learners = DEFAULT_LEARNER,
    start: str | int = "random",
    noise: float | str = 0,
    after: Counts = 128,
    generations: int | str = 30,
    runs: int | str = 1_000,
    seed: int | None = None,
    vary: Vary = None,
    workers: int | None = None,
    scheduler: Scheduler | None = None,
) -> "Change":
    """How the grammars of a population shift when each generation learns from the one before.

    `population` is a grammar, "all", or a mixture such as {"L5": 0.7, "L6": 0.3} or "L5:0.7,L6:0.3". A learner with
    no exact chain, or in a theory too large to list, is simulated, with `runs` children a generation. With
    `parameter`, the result follows that parameter's values instead of whole languages.
    """
    loaded = load(space)
    served = as_parameter_space(loaded)
    communities = read_communities(served, population, network)
    followed = None if parameter is None else find_parameter(served.parameters, parameter)
    if str(teachers).casefold() not in ("1", "all"):
        raise TriggerlabError(f"--teachers can be 1, or all for the whole population, not {teachers!r}.")
    one_teacher = str(teachers) == "1"
    commonest = communities.grammars[int(communities.founders[communities.learning].sum(axis=0).argmax())]
    study = plan_childhoods(served, commonest, learner=learner, start=start, noise=noise, vary=vary)
    study.require_one_learner()
    heard, children, drawn = one_count(after), read_count("--runs", runs, least=1), chosen_seed(seed)
    count = read_count("--generations", generations)

    populations = len(study.conditions) * len(communities.founders)
    roster = _roster(served, len(communities.grammars), count, populations, children)
    first = np.zeros((len(communities.founders), len(roster)))
    first[:, roster.numbers(communities.grammars)] = communities.founders

    exact = all(has_exact_outcomes(scenario, heard) for scenario in study.scenarios)
    histories = []
    with Pool(workers, None if exact else scheduler).holding(served) as pool:
        stream = study.conditions[0].given.stream_name
        for scenario in tracked(study.scenarios, len(study.scenarios), "Raising generations"):
            acquisition: Acquisition
            if exact and in_listed_space(scenario):
                acquisition = ExactAcquisition(scenario, heard, one_teacher)
            else:
                acquisition = SimulatedAcquisition(scenario, roster, heard, one_teacher, children, drawn, pool, stream)
            histories.append(follow(first, communities.listening, count, acquisition))
    spoken = roster.spoken(histories)
    histories = [history[..., : len(spoken.names)] for history in histories]
    founders = histories[0][0, communities.learning].mean(axis=0)

    record = {key: value for key, value in study.record.items() if key not in ("target", "success", "input")}
    record["population"] = {
        spoken.names[grammar]: float(founders[grammar]) for grammar in np.flatnonzero(founders).tolist()
    }
    if communities.nodes:
        record["nodes"] = communities.nodes
    if followed is not None:
        record["parameter"] = served.parameters[followed].name
    return Change(
        space=served,
        conditions=study.conditions,
        variants=Variants(served, spoken, founders, followed, _typed_names(population)),
        nodes=communities.nodes,
        learning=communities.learning,
        node_histories=histories,
        scenario={
            **record,
            "after": heard,
            "generations": count,
            "teachers": 1 if one_teacher else "all",
            "runs": None if exact else children,
        },
        seed=None if exact else drawn,
        notices=(*study.notices, *communities.notices, *(seed_notice(drawn) if seed is None and not exact else ())),
    )


def plan_childhoods(
    space: Space | TheorySpace, spoken: Grammar, *, learner: Learners, start: str | int, noise: float | str, vary: Vary
) -> Study[Scenario]:
    """For the children of a population, in which some speak the grammar `spoken`."""
    learners = load_learners(learner)
    for each in learners:
        if each.needs_tableaux:
            raise TriggerlabError(
                f"A population has shares of listed grammars, and {each.name} holds none of them. Leave out --learner, "
                "or choose one that `triggerlab learners` lists for parameters."
            )
    target = space.names_of(np.array([spoken]))[0]  # a scenario needs one, though no child hears it alone
    study = plan(space, simulated=True, target=target, learner=learners, start=start, noise=noise, vary=vary)
    if study.record["start"] in ("others", "farthest", "worst"):
        raise TriggerlabError(f"A population has no one target, so --start {start} has no meaning. Use random.")
    return study


def _typed_names(population: object) -> tuple[str, ...]:
    """The names in 'english:0.9,german:0.1', or the keys of a dict."""
    texts = population if isinstance(population, Mapping) else several(population)
    return tuple(part.partition(":")[0] for text in texts if isinstance(text, str) for part in text.split(","))


def _roster(space: Space | TheorySpace, founders: int, generations: int, populations: int, children: int) -> Roster:
    """Where grammars are not listed, every child may bring a new one."""

    def grammars_after(count: int) -> int:
        return len(space) if isinstance(space, Space) else min(space.size, founders + count * populations * children)

    def shares_after(count: int) -> int:
        return (count + 1) * populations * grammars_after(count)

    most = bisect_right(range(1, MOST_GENERATIONS + 1), MOST_SHARES, key=shares_after)
    if generations > most:
        how = f" in {populations:,} populations at once" if populations > 1 else ""
        raise TooLargeError(f"{space.name} can be followed{how} for at most {most:,} generations. Ask for fewer.")
    return ListedRoster(space) if isinstance(space, Space) else TheoryRoster(space, grammars_after(generations))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Change(Result):
    """The table has each grammar. Words and figures count equivalent grammars together, as one language."""

    space: Space | TheorySpace
    conditions: list[Condition]
    variants: Variants
    nodes: list[str]  # of the network, if there is one
    learning: Mask  # the nodes whose shares can change
    node_histories: list[Array]  # for each condition, generations x nodes x grammars

    @cached_property
    def _histories(self) -> list[Array]:
        """For each condition, generations x grammars: the mean over the nodes whose shares can change."""
        return [history[:, self.learning].mean(axis=1) for history in self.node_histories]

    @property
    def history(self) -> Array:
        """Generations x grammars, as in `summary`. If a value varies, there is an axis in front for it."""
        return np.array(self._histories) if self._varies else self._histories[0]

    @cached_property
    def summary(self) -> pl.DataFrame:
        """Each grammar's share in each generation, or with `parameter` each value's.

        A simulated result also has `runs`, the children in one generation. Where the grammars are too many to list,
        those that nobody holds have no row.
        """
        shares, labels = np.array(self.node_histories), pl.DataFrame({"grammar": self.variants.spoken.names})
        if self.variants.parameter is not None:
            values = [self.variants.value(variant) for variant in range(len(self.variants))]
            shares, labels = self.variants.shares(shares), pl.DataFrame(values, ["parameter", "value"], orient="row")
        has_row = (shares > 0) | (is_listed(self.space) or self.variants.parameter is not None)
        condition, generation, node, label = has_row.nonzero()
        frame = pl.DataFrame({"generation": generation, **labels[label].to_dict(), "share": shares[has_row]})
        if self.nodes:
            frame.insert_column(1, pl.Series("node", self.nodes).gather(node))
        if self._varies:
            frame = self._varied_columns(frame.columns)[condition].hstack(frame)
        return frame if self.seed is None else frame.with_columns(runs=self.scenario["runs"])

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.summary

    def blocks(self) -> list[Block]:
        runs, shares = self.scenario["runs"], self._variant_shares
        if self._varies:
            verdict = words.varied_verdict(self.variants, self.conditions, shares, runs)
            last = np.array([each[-1] for each in shares])
            tables = words.share_blocks(self._varied_columns(), self.variants, last, "The last generation")
        else:
            verdict = words.verdict(self.variants, shares[0], runs)
            tables = [words.generation_table(self.variants, shares[0])]
        legend = words.legend(self.variants, self.conditions[0].given, self.scenario, self.seed)
        if not self.nodes:
            return [verdict, *tables, legend]
        by_node = [] if self._varies else words.node_blocks(self.variants, self.nodes, self.node_histories[0][-1])
        return [f"{verdict} {words.node_note(self.nodes, self.learning)}", *tables, *by_node, legend]

    def plot(self, ax: Panels = None) -> "Figure":
        """The shares of the leading variants over the generations; if a value varies, of the founders' at each."""
        from triggerlab.commands.change.figure import change_figure, network_figure, varied_figure

        how = "" if self.seed is None else ", simulated"
        title = f"{self.scenario['learner'][0]} in {self.space.name}, {self.scenario['after']:,} sentences a child{how}"
        if self._varies:
            return varied_figure(ax, self.variants, self.conditions, self._variant_shares, title)
        if self.nodes:
            return network_figure(ax, self.variants, self.nodes, self.node_histories[0], title)
        return change_figure(ax, self.variants, self._histories[0], self.lines, title)

    @cached_property
    def lines(self) -> dict[str, Array]:
        """The shares of the leading variants and of all others, in the first condition."""
        return words.leading_shares(self.variants, self._variant_shares[0])

    @cached_property
    def _variant_shares(self) -> list[Array]:
        return [self.variants.shares(history) for history in self._histories]

    @property
    def _varies(self) -> bool:
        return "vary" in self.scenario

    def _varied_columns(self, taken: Sequence[str] = ()) -> pl.DataFrame:
        return condition_columns(self.conditions, [*taken, "runs"]).drop("learner")
