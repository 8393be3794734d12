"""Success against the level of noise, and the best level."""

from triggerlab.commands.shared.options import option

EXAMPLES = (
    "noise v2 --plot noise.png",
    "noise v2 --target L5 --after 300 --after 3000",
    "noise colag --target english --noise-model foreign",
)
OPTIONS = {
    "noise": option(list[str], "X", "A level to try, as 0.08 or 8%. Repeatable; by default 0 to 50% in steps of 1%."),
    "start": option(str, "S", "As in learnability; by default farthest, or random where that has no meaning."),
}
