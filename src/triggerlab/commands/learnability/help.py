"""Is each target learnable, how surely and how fast, and if not, why? Exact."""

from triggerlab.commands.shared.options import SIMULATION, flag, option

EXAMPLES = (
    "learnability v2",
    "learnability v2 --pairs --exact",
    "learnability v2 --vary noise=0,0.05,0.1,0.2 --after 300 --plot noise.png",
    "learnability colag --target english --traps",
    "learnability forty --target english --seed 1",
    "learnability my-space.csv --after 100 --noise 5% --plot heat.png",
)
OPTIONS = {
    "pairs": flag("--pairs", "A row for each source and target."),
    "traps": flag("--traps", "A row for each trap: its kind, what it catches, what it fails on and why it holds."),
    "runs": option(str, "R", "In a theory too large to list: how many learners to sample (1,000).", panel=SIMULATION),
}
