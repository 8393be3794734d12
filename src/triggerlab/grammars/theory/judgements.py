"""A theory's own tests: whether its named grammars license the forms that its `judgement` lines say they do."""

from triggerlab.grammars.theory.conditions import OneGrammar, Setting
from triggerlab.grammars.theory.deriving.languages import licensers_of
from triggerlab.grammars.theory.written import Judgement, WrittenTheory


def failed_judgements(theory: WrittenTheory) -> list[Judgement]:
    """In the order of the file."""
    forms_of: dict[Setting, list[str]] = {}
    for judgement in theory.judgements:
        forms_of.setdefault(judgement.grammar.setting, []).append(judgement.form)
    licensed = {
        (setting, form): bool(licenser)
        for setting, forms in forms_of.items()
        for form, licenser in zip(forms, licensers_of(theory, OneGrammar(setting), forms))
    }
    return [each for each in theory.judgements if licensed[each.grammar.setting, each.form] != each.is_licensed]
