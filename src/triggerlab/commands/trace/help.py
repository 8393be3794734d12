"""One learner, sentence by sentence: what it heard, tried and kept, and why."""

from triggerlab.commands.shared.options import option

EXAMPLES = (
    "trace v2 --target L5 --seed 1",
    'trace v2 --target L5 --start L1 --hear "S V O" --hear "Adv S V"',
    "trace v2 --target german --learner variational --plot weights.png",
)
OPTIONS = {
    "hear": option(list[str], "FORM", "The sentences to hear, in order: repeat it, or put commas between them."),
    "sentences": option(str, "M", "The most sentences to follow: 1,000, or a slow learner's own default."),
}
