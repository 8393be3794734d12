"""Which grammar does a treebank support, and where do learners who hear it end up? Exact."""

from triggerlab.commands.shared.options import argument, flag, option

EXAMPLES = (
    "corpus en_pud.conllu",
    "corpus de_pud.conllu --after 50 --after 300 --plot fit.png",
    "corpus en_pud.conllu --forms -o counts.csv",
    "corpus counts.csv --space my-space.csv",
)
OPTIONS = {
    "file": argument("FILE", "A CoNLL-U treebank, or anything else that --input takes."),
    "space": option(str, "SPACE", "The grammars to fit. A treebank gives forms like those of v2.", "--space"),
    "forms": flag("--forms", "A row for each form heard, with its weight and how many grammars license it."),
}
