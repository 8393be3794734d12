"""`typology`: the distinct languages of a space, and how many grammars give each."""

from triggerlab.commands.shared.loading import SpaceLike, load
from triggerlab.commands.shared.options import flag, option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.study import space_record
from triggerlab.commands.shared.tableaux import load_tableaux, model_named
from triggerlab.commands.typology.result import ListedTypology, Typology
from triggerlab.commands.typology.tableaux import RankedTypology, WeightedTypology
from triggerlab.grammars.capabilities import has_tableaux, is_listed
from triggerlab.grammars.kinds import as_listed
from triggerlab.support.errors import TriggerlabError

EXAMPLES = (
    "typology stress-qi",
    "typology ot-metrics -o languages.csv",
    "typology tableaux.txt --arguments",
    "typology tableaux.txt --model hg",
)
OPTIONS = {
    "forms": flag("--forms", "A row for each form of each language."),
    "arguments": flag("--arguments", "For tableaux: add the ranking conditions of each language."),
    "losers": flag("--losers", "For tableaux: a row for each candidate that never wins."),
    "model": option(
        str, "M", "For tableaux. ot ranks the constraints; hg weighs them, and marks what no ranking gives."
    ),
}


@command(OPTIONS)
def typology(
    space: SpaceLike, *, forms: bool = False, arguments: bool = False, losers: bool = False, model: str = "ot"
) -> Typology:
    """The distinct languages, from the one that most grammars give. It is exact, however many rankings there are.

    The result has `.summary` and `.forms`, and for tableaux `.losers`. A flag chooses the table that is printed.
    """
    loaded, model = load(space), model_named(model, ("ot", "hg"))
    if forms + arguments + losers > 1:
        raise TriggerlabError("--forms, --arguments and --losers each choose the table. Give one of them.")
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
