"""How a population's grammars change when each generation learns from the last."""

from triggerlab.commands.shared.options import option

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
