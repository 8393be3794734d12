"""One target's Markov chain: matrix, closed classes, convergence and state diagram."""

from triggerlab.commands.shared.options import option

EXAMPLES = (
    "chain v2 --target L5",
    "chain v2 --target L5 --explain L1:L2",
    "chain v2 --target german --plot chain.png -o chain.dot",
)
OPTIONS = {
    "explain": option(str, "A:B", "The forms and the arithmetic behind the move from A to B."),
    "confidence": option(str, "X", "Count the sentences until this share of learners has succeeded."),
}
