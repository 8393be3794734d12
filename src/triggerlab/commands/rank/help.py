"""For a tableau file: the strata that fit its winners, or the rows that conflict."""

from triggerlab.commands.shared.options import argument, flag, option

EXAMPLES = (
    "rank tableaux.txt",
    "rank tableaux.xlsx --winners commonest",
    "rank tableaux.txt --arguments --plot hasse.pdf",
    "rank ot-metrics --input stress-patterns.csv",
)
OPTIONS = {
    "space": argument("FILE", "An OTSoft or Praat file, ot-metrics, or script.py:name."),
    "input": option(str, "FILE", "The attested forms, as a table or a PairDistribution, instead of the file's own."),
    "target": option(str, "RANKING", "Take this ranking's winners instead."),
    "winners": option(
        str, "W", "attested (the default): every form with a frequency; commonest: each input's most frequent."
    ),
    "arguments": flag("--arguments", "The rankings that the winners require, with a winner and loser for each."),
}
