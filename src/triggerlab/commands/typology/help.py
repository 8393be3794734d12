"""List the distinct languages, with how many grammars give each. Exact."""

from triggerlab.commands.shared.options import flag, option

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
