"""Do neighbouring grammars have more similar languages than other grammars do?"""

from triggerlab.commands.shared.options import option

EXAMPLES = (
    "smoothness stress-qi:syllables=2-7",
    "smoothness stress --measure gds --plot smooth.png",
    "smoothness ot-metrics --seed 1",
)
OPTIONS = {
    "measure": option(str, "M", "mdt (the default where forms are words), gds (for stress) or jaccard (any space)."),
    "samples": option(str, "N", "How many non-neighbours to draw, where rankings are too many to list."),
}
