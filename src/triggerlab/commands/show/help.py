"""Describe a space: its parameters, grammars, neighbours, languages and derivations."""

from triggerlab.commands.shared.options import flag, option

EXAMPLES = (
    "show v2",
    "show v2 --forms -o my-space.csv",
    "show stress-qi --grammar 1 --derive --form 20000",
    "show colag --grammar japanese",
    "show colag -o mine.theory",
    "show tableaux.txt --tableaux -o tableaux.tex",
)
OPTIONS = {
    "grammar": option(
        str, "G", "Show one grammar: a name, an alias, a setting or a ranking; for --tableaux, also weights."
    ),
    "form": option(str, "F", "The grammars that license this form; with --grammar, how it does or why it does not."),
    "forms": flag("--forms", "Every language, as a space file that you can edit and load."),
    "derive": flag("--derive", "The trees and steps by which --grammar makes its forms."),
    "tableaux": flag("--tableaux", "Tableaux for a paper, as text, .tex or .html. --form chooses one input's."),
    "model": option(
        str, "M", "For --tableaux: ot, hg or maxent. Without --grammar, it is fitted to the attested forms."
    ),
    "input": option(str, "FILE", "For --tableaux: the attested forms, instead of the file's own."),
}
