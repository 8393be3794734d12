"""What a change of theory does: which traps the second space gains and loses."""

from triggerlab.commands.shared.options import argument

EXAMPLES = ("compare v2 v2-with-null-subjects.csv", "compare stress-qi:syllables=2-5 stress-qi")
OPTIONS = {
    "a": argument("A", "The space before the change."),
    "b": argument("B", "The space after it."),
}
