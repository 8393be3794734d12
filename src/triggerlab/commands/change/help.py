"""How a population's grammars change when each generation learns from the last."""

from triggerlab.commands.shared.options import option

EXAMPLES = (
    "change v2 --population english --after 64",
    "change v2 --population L5:0.9,L8:0.1 --plot change.png",
)
OPTIONS = {
    "population": option(list[str], "G", "The first generation: a grammar, or a mixture such as L5:0.7,L6:0.3."),
    "generations": option(str, "N", "How many generations follow the first."),
}
