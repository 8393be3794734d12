"""`typology`: the distinct languages of a space, and how many grammars give each."""

from triggerlab.commands.shared.loading import SpaceLike, load
from triggerlab.commands.shared.options import flag, option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.study import space_record
from triggerlab.commands.shared.tableaux import load_tableaux, model_named
from triggerlab.commands.typology.results import ListedTypology, RankedTypology, Typology, WeightedTypology
from triggerlab.spaces.capabilities import has_tableaux, is_listed
from triggerlab.spaces.kinds import as_listed

EXAMPLES = (
    "typology stress-qi",
    "typology ot-metrics -o languages.csv",
    "typology tableaux.txt --forms",
    "typology tableaux.txt --model hg",
)
OPTIONS = {
    "forms": flag("--forms", "A row for each form of each language."),
    "model": option(
        str, "M", "For tableaux. ot ranks the constraints; hg weighs them, and marks what no ranking gives."
    ),
}


@command(OPTIONS)
def typology(space: SpaceLike, *, forms: bool = False, model: str = "ot") -> Typology:
    """The distinct languages, from the one that most grammars give. It is exact, however many rankings there are.

    The result has `.summary` and `.forms`; the flag chooses the second to be printed.
    """
    loaded, model = load(space), model_named(model, ("ot", "hg"))
    record = {**space_record(loaded), "forms": forms, "model": model}
    if model == "hg":
        rankings = load_tableaux(loaded, "--model hg")
        return WeightedTypology.of(rankings, by_form=forms, scenario=record, notices=loaded.notices)
    if has_tableaux(loaded) and not is_listed(loaded):
        return RankedTypology.of(loaded.rankings, by_form=forms, scenario=record, notices=loaded.notices)
    return ListedTypology.of(as_listed(loaded), by_form=forms, scenario=record, notices=loaded.notices)
