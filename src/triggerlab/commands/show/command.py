"""`show`: a space's parameters, grammars and languages."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from unicodedata import normalize

import numpy as np

from triggerlab.commands.shared.loading import DataFrame, InputLike, SpaceLike, load
from triggerlab.commands.shared.options import flag, option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.study import space_record
from triggerlab.commands.shared.tableaux import load_tableaux
from triggerlab.commands.shared.targets import grammar_text
from triggerlab.commands.show.derivations import shown_derivations
from triggerlab.commands.show.listed import ShownGrammar, ShownLanguages, ShownLicensers, ShownSpace
from triggerlab.commands.show.parameters import shown_parameters
from triggerlab.commands.show.rankings import ShownRanking, ShownTableaux
from triggerlab.commands.show.result import ShowResult, shown_licensing, shown_unlicensed
from triggerlab.commands.show.sites import shown_sites
from triggerlab.commands.show.theories import shown_theory
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import has_diagrams, has_parses, has_rules, has_tableaux, is_listed
from triggerlab.grammars.kinds import as_listed
from triggerlab.grammars.theory.reading.lines import plain_text
from triggerlab.support.errors import TriggerlabError
from triggerlab.views.wording import grammar_phrase

EXAMPLES = (
    "show v2",
    "show v2 --forms -o my-space.csv",
    "show stress-qi --grammar 1 --derive --form 20000",
    "show colag --grammar japanese",
    "show colag -o mine.theory",
    "show clause --judgements",
    'show v2 --grammar german --form "O V S" -o tree.tex --plot tree.pdf',
    "show tableaux.txt --tableaux -o tableaux.tex",
)
OPTIONS = {
    "grammar": option(
        str,
        "G",
        "Show one grammar: a name, an alias, a setting or a ranking; for --tableaux, also weights or their file.",
    ),
    "form": option(str, "F", "The grammars that license this form; with --grammar, how it does or why it does not."),
    "forms": flag("--forms", "Every language, as a space file that you can edit and load."),
    "parameters": flag("--parameters", "Every parameter, with its values and meaning; with --grammar, its value."),
    "judgements": flag("--judgements", "Test a theory's judgements. The exit status is 1 if any fails."),
    "sites": flag("--sites", "What can fill each landing site of a theory, and from inside which phrases."),
    "derive": flag("--derive", "The trees and steps by which --grammar makes its forms."),
    "tableaux": flag("--tableaux", "Tableaux for a paper, as text, .tex or .html. --form chooses one input's."),
    "model": option(
        str, "M", "For --tableaux: ot, hg or maxent. Without --grammar, it is fitted to the attested forms."
    ),
    "input": option(str, "FILE", "For --tableaux: the attested forms, instead of the file's own."),
}


@command(OPTIONS)
def show(
    space: SpaceLike,
    *,
    grammar: str | int | Mapping[str, Any] | os.PathLike[str] | DataFrame | None = None,
    form: str | None = None,
    forms: bool = False,
    parameters: bool = False,
    judgements: bool = False,
    sites: bool = False,
    derive: bool = False,
    tableaux: bool = False,
    model: str | None = None,
    input: InputLike | None = None,
) -> ShowResult:
    """Describe a space, or one `grammar` of it, or the grammars that license one `form`.

    `forms` gives the languages as a space file. `derive` gives a grammar's trees and steps, for one `form` or all.
    For a form that the grammar rejects, a space that is written as rules says under what condition it is licensed.
    `parameters` gives every parameter, and `tableaux` gives tableaux for a paper, under a ranking or weights.
    `judgements` tests those of a theory, and `sites` says what can fill each of its landing sites.
    """
    loaded = load(space)
    views = {"parameters": parameters, "judgements": judgements, "sites": sites}
    if asked := [view for view, is_asked in views.items() if is_asked]:
        if asked[1:] or forms or derive or tableaux or any(each is not None for each in (form, model, input)):
            raise TriggerlabError(f"--{asked[0]} is a view of its own. Use it alone, or with --grammar.")
        return _view(asked[0], loaded, None if grammar is None else grammar_text(grammar))
    if tableaux:
        from triggerlab.commands.show.tableaux import printed_tableaux

        if forms or derive:
            raise TriggerlabError("--tableaux is a view of its own. Use it without --forms and --derive.")
        record = {"space": loaded.name, "grammar": grammar, "form": form, "tableaux": True}
        return printed_tableaux(load_tableaux(loaded, "--tableaux"), grammar, model, input, form, record)
    if model is not None or input is not None:
        raise TriggerlabError("--model and --input say what --tableaux shows. Add --tableaux, or leave them out.")
    text = loaded.theory.written.text if has_rules(loaded) else None
    return replace(_result(loaded, grammar, form, forms, derive), notices=loaded.notices, theory_text=text)


def _view(view: str, space: GrammarSpace, grammar: str | None) -> ShowResult:
    record = {"space": space.name, "grammar": grammar}
    if view == "judgements":
        from triggerlab.commands.show.judgements import shown_judgements

        return shown_judgements(space, grammar, record)
    return shown_sites(space, grammar, record) if view == "sites" else shown_parameters(space, grammar)


def _result(loaded: GrammarSpace, grammar: Any, form: str | None, forms: bool, derive: bool) -> ShowResult:
    has_trees = has_parses(loaded) or has_tableaux(loaded)
    derive = derive or (has_trees and grammar is not None and form is not None)
    grammar = None if grammar is None else grammar_text(grammar)
    form = None if form is None else _tidy(loaded, form)
    record = {**space_record(loaded), "grammar": grammar, "form": form, "forms": forms, "derive": derive}
    if forms and (derive or form is not None):
        raise TriggerlabError("--forms gives whole languages. Use it without --derive and --form.")
    if derive:
        return shown_derivations(loaded, grammar, form, record)
    if form is not None and has_diagrams(loaded):
        from triggerlab.commands.show.conditions import shown_condition

        return shown_condition(loaded, record)
    if has_diagrams(loaded):
        return shown_theory(loaded, grammar, forms, record)
    if has_tableaux(loaded) and not is_listed(loaded):
        rankings = loaded.rankings
        if grammar is not None:
            return ShownRanking(space=rankings, ranking=rankings.find(grammar), scenario=record)
        if not forms and form is None:
            return ShownTableaux(space=rankings, scenario=record)
    listed = as_listed(loaded)
    if grammar is not None and form is not None:
        return shown_licensing(listed, grammar_phrase(listed, listed.find(grammar)), listed.language(grammar), record)
    if grammar is not None:
        return ShownGrammar(space=listed, grammars=np.array([listed.find(grammar)]), scenario=record)
    if form is not None:
        if form not in listed.form_numbers:
            no_rows = ShownSpace(space=listed, grammars=np.arange(1), scenario=record).table.clear()
            return shown_unlicensed(listed, no_rows, listed.forms, record)
        licensers = listed.licensers_of(listed.form_numbers[form])
        return ShownLicensers(space=listed, grammars=licensers, condition=_condition(listed, form), scenario=record)
    return (ShownLanguages if forms else ShownSpace)(space=listed, grammars=np.arange(len(listed)), scenario=record)


def _condition(space: GrammarSpace, form: str) -> str:
    if not has_rules(space):
        return ""
    from triggerlab.commands.show.conditions import condition_sentence, licensing_of

    return condition_sentence(space.theory, licensing_of(space.theory, form))


def _tidy(space: GrammarSpace, form: str) -> str:
    """A typed form, spaced and accented as the readers of files leave it."""
    if form in space.form_numbers:
        return form
    form = normalize("NFC", " ".join(form.split()))
    return space.theory.written.features.spell_form(plain_text(form)) if has_rules(space) else form
