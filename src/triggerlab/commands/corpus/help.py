"""Which grammars fit each treebank or attested pattern, and where do learners who hear it end up?"""

from triggerlab.commands.shared.options import argument, flag, option

EXAMPLES = (
    "corpus en_pud.conllu",
    "corpus de_pud.conllu --after 50 --after 300 --plot fit.png",
    "corpus childes.conllu --space colag --where speaker_role=Mother",
    "corpus treebanks -o fits.csv",
    "corpus patterns.csv --by language --space stress",
    "corpus en_pud.conllu --forms -o counts.csv",
)
OPTIONS = {
    "file": argument(
        "FILE...", "CoNLL-U treebanks, tables of forms, or folders of them. Each is fitted by itself.", repeatable=True
    ),
    "space": option(
        str, "SPACE", "The grammars to fit. Its words decide if a treebank gives forms like v2's or colag's.", "--space"
    ),
    "where": option(
        list[str],
        "TEST",
        'Use only the sentences, or rows, whose metadata pass this test: speaker_role=Mother, or "speaker_age<24".',
    ),
    "by": option(str, "KEY", "Fit each part of a file by itself: each value of this column, or of this metadata."),
    "forms": flag("--forms", "A row for each form heard, with its weight and how many grammars license it."),
}
