"""The main analyses on one interactive page, which opens offline and can be projected, printed or emailed."""

from triggerlab.commands.shared.options import OUTPUT, SIMULATION, Option, option

EXAMPLES = (
    "report v2 -o v2.html",
    "report colag --target english --target german -o colag.html",
    "report stress-qi --learner tla --learner variational --seed 1 -o stress.html",
)
OPTIONS = {
    "target": option(list[str], "G", "A target to show in detail; by default all, or a few in a large space."),
    "learner": option(list[str], "SPEC", "The page follows the first, and compares it with any others."),
    "population": option(list[str], "G", "Where language change begins: a grammar, or L5:0.7,L6:0.3."),
    "runs": option(str, "R", "How many learners to simulate for each target; by default 100.", panel=SIMULATION),
    "sentences": option(str, "M", "The most that one hears; by default 10,000 in the comparison.", panel=SIMULATION),
    "output": Option(
        names=("--output", "-o"),
        metavar="FILE",
        help="The .html file to write. The command line requires it.",
        panel=OUTPUT,
        if_missing="A report is a web page. Say where to write it, as in -o report.html.",
    ),
}
