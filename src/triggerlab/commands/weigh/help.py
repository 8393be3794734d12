"""For a tableau file: fit MaxEnt weights to its frequencies, or find the least Harmonic Grammar weights."""

from triggerlab.commands.shared.options import argument, flag, option

EXAMPLES = (
    "weigh tableaux.txt",
    "weigh tableaux.txt --sigma 10 --plot fit.png",
    "weigh tableaux.txt --model hg",
    "weigh ot-metrics --input stress-patterns.csv",
)
OPTIONS = {
    "space": argument("FILE", "An OTSoft or Praat file, ot-metrics, or script.py:name."),
    "model": option(str, "M", "maxent matches the frequencies; hg makes the attested forms win."),
    "input": option(str, "FILE", "The attested forms, as a table or a PairDistribution, instead of the file's own."),
    "sigma": option(
        list[str], "S", "The standard deviation (not the variance) of a Gaussian prior; NAME=S for one constraint."
    ),
    "mu": option(list[str], "M", "The prior's mean, 0 by default; NAME=M for one constraint."),
    "negative": flag("--negative", "Allow weights below 0."),
    "frequencies": flag("--frequencies", "A row a form: its observed and predicted share."),
    "drop": flag("--drop", "A row a constraint: what the fit loses without it."),
    "restarts": option(int, "N", "With hidden structure, the random starts to try after the first; by default 10."),
    "seed": option(int, "S", "Makes those random starts repeatable. Without one, a seed is drawn."),
    "target": option(str, "RANKING", "For hg: weigh for this ranking's winners instead."),
    "winners": option(
        str, "W", "For hg. attested (the default): every form with a frequency; commonest: each input's most frequent."
    ),
}
