"""For a tableau file: the strata that fit its winners, or the rows that conflict."""

from triggerlab.commands.shared.options import argument, option

EXAMPLES = (
    "rank tableaux.txt",
    "rank tableaux.xlsx --winners commonest",
    "rank ot-metrics --input stress-patterns.csv",
)
OPTIONS = {
    "space": argument("FILE", "An OTSoft or Praat file, ot-metrics, or script.py:name."),
    "input": option(str, "FILE", "The attested forms, as a form,weight table, instead of the file's frequencies."),
    "target": option(str, "RANKING", "Take this ranking's winners instead."),
    "winners": option(str, "W", "attested: every form with a frequency; commonest: each input's most frequent."),
}
