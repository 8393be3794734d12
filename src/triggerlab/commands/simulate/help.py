"""How often do simulated learners succeed, and after how many sentences? Repeat --learner to compare them."""

from triggerlab.commands.shared.options import SIMULATION, flag

EXAMPLES = (
    "simulate v2 --learner genetic --seed 1",
    "simulate colag --learner tla --learner variational --plot learners.png",
    "simulate v2 --target L5 --learner variational --vary rate=0.005,0.02,0.08 --plot rates.png",
    "simulate colag --target german --learner variational --order",
    "simulate colag --target english --learner variational --development --plot curves.png",
    "simulate colag --target english --runs 1e8 --each -o runs.parquet --resume",
)
OPTIONS = {
    "each": flag("--each", "A row for each run."),
    "order": flag("--order", "For each parameter: how often it is set right and wrong, and after how many sentences."),
    "development": flag(
        "--development",
        "For each parameter over time: the mean weight of the target's value, or the share of learners that hold it.",
    ),
    "resume": flag("--resume", "Carry on with the unfinished run that was writing to -o.", SIMULATION),
}
