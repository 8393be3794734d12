"""List the distinct languages, with how many grammars give each. Exact."""

from triggerlab.commands.shared.options import flag

EXAMPLES = ("typology stress-qi", "typology ot-metrics -o languages.csv", "typology tableaux.txt --forms")
OPTIONS = {"forms": flag("--forms", "A row for each form of each language.")}
