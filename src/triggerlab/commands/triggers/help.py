"""Which forms reveal which parameter values? Also subsets and equivalent grammars."""

from triggerlab.commands.shared.options import flag

EXAMPLES = (
    "triggers v2",
    "triggers colag --forms -o classes.csv",
    "triggers v2 --pairs --target english",
    "triggers forty --target japanese",
    "triggers stress-qi --forms --target 1",
)
OPTIONS = {
    "forms": flag("--forms", "A row for each form: the value it triggers, * if ambiguous, ~ if irrelevant."),
    "pairs": flag("--pairs", "Local triggers for each source and target; with --forms, a row for each."),
    "subsets": flag("--subsets", "A row for each two grammars of which one's language is inside the other's."),
}
