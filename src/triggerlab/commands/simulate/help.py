"""How often do simulated learners succeed, and after how many sentences? Repeat --learner to compare them."""

from triggerlab.commands.shared.options import flag

EXAMPLES = (
    "simulate v2 --learner genetic --seed 1",
    "simulate colag --learner tla --learner variational --plot learners.png",
    "simulate colag --target english --runs 1e8 --each -o runs.parquet --resume",
)
OPTIONS = {
    "each": flag("--each", "A row for each run."),
    "resume": flag("--resume", "Carry on with the unfinished run that was writing to -o.", "Simulation and large jobs"),
}
