"""`typology`: the distinct languages of a space, and how many grammars give each."""

from triggerlab.commands.shared.conditions import Vary
from triggerlab.commands.shared.loading import SpaceLike, load, several
from triggerlab.commands.shared.options import SIMULATION, flag, option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.study import Counts, Learners, chosen_seed, sentence_counts, space_record
from triggerlab.commands.shared.tableaux import load_tableaux, model_named
from triggerlab.commands.typology.attested import AttestedTypology, Simulation, against_attested
from triggerlab.commands.typology.attested_types import AttestedLike
from triggerlab.commands.typology.result import ListedTypology, Typology
from triggerlab.commands.typology.tableaux import RankedTypology, WeightedTypology
from triggerlab.grammars.capabilities import has_tableaux, is_listed
from triggerlab.grammars.kinds import as_listed
from triggerlab.learning.catalogue import DEFAULT_LEARNER
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.specs import read_count, read_share

EXAMPLES = (
    "typology stress-qi",
    "typology ot-metrics -o languages.csv",
    "typology tableaux.txt --arguments",
    "typology tableaux.txt --model hg",
    "typology cinque --attested orders.csv --after 16 --plot orders.png",
)
OPTIONS = {
    "forms": flag("--forms", "A row for each form of each language."),
    "arguments": flag("--arguments", "For tableaux: add the ranking conditions of each language."),
    "losers": flag("--losers", "For tableaux: a row for each candidate that never wins."),
    "model": option(
        str, "M", "For tableaux. ot ranks the constraints; hg weighs them, and marks what no ranking gives."
    ),
    "attested": option(str, "FILE", "Set the space against a table of type and count: how common each type is."),
    "after": option(list[str], "M", "With --attested: add a learner's prediction, if each child hears M sentences."),
    "generations": option(str, "N", "How many generations to simulate, if a learner has no chain.", panel=SIMULATION),
}


@command(OPTIONS)
def typology(
    space: SpaceLike,
    *,
    forms: bool = False,
    arguments: bool = False,
    losers: bool = False,
    model: str = "ot",
    attested: AttestedLike | None = None,
    after: Counts = None,
    learner: Learners = DEFAULT_LEARNER,
    start: str | int = "random",
    noise: float | str = 0,
    vary: Vary = None,
    generations: int | str = 30,
    runs: int | str = 1_000,
    seed: int | None = None,
    workers: int | None = None,
) -> Typology | AttestedTypology:
    """The distinct languages, from the one that most grammars give, or how well they predict the attested ones.

    The result has `.summary` and `.forms`, and for tableaux `.losers`. A flag chooses the table that is printed. With
    `attested`, which may also be a frame or a dict of counts, it has `.summary` and `.fit`.
    """
    loaded, model = load(space), model_named(model, ("ot", "hg"))
    if forms + arguments + losers + (attested is not None) > 1:
        raise TriggerlabError("--forms, --arguments, --losers and --attested each choose the table. Give one of them.")
    learning = {"learner": learner, "start": start, "noise": noise, "vary": vary}
    afters = sentence_counts(after)
    if afters and attested is None:
        raise TriggerlabError("--after sets a learner against attested languages. Give them with --attested FILE.")
    is_plain = several(learner) == [DEFAULT_LEARNER] and start == "random" and not read_share("--noise", noise)
    if not afters and (vary or not is_plain):
        raise TriggerlabError("A learner's prediction needs --attested FILE, and --after M for the sentences it hears.")
    if attested is not None:
        if model == "hg":
            raise TriggerlabError("--attested counts grammars, and weights cannot be counted. Leave out --model hg.")
        counts = read_count("--runs", runs, least=1), read_count("--generations", generations)
        simulation = Simulation(*counts, chosen_seed(seed), workers)
        return against_attested(loaded, attested, afters, learning, simulation, is_seeded=seed is not None)

    record = {**space_record(loaded), "forms": forms, "arguments": arguments, "losers": losers, "model": model}
    fields = {"by_form": forms, "scenario": record, "notices": loaded.notices}
    if model == "hg":
        if arguments:
            raise TriggerlabError("--arguments gives conditions on rankings, not weights. Leave out --model hg.")
        return WeightedTypology.of(load_tableaux(loaded, "--model hg"), by_loser=losers, **fields)
    if arguments or losers or (has_tableaux(loaded) and not is_listed(loaded)):
        rankings = load_tableaux(loaded, "--arguments" if arguments else "--losers")
        return RankedTypology.of(rankings, with_arguments=arguments, by_loser=losers, **fields)
    return ListedTypology.of(as_listed(loaded), **fields)
