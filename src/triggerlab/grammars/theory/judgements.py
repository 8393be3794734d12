"""A theory's own tests: whether its named grammars license the forms that its `judgement` lines say they do."""

from collections.abc import Sequence

from triggerlab.grammars.theory.conditions import OneGrammar, Setting, differences
from triggerlab.grammars.theory.deriving.languages import licensers_of
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.grammars.theory.written import Judgement, WrittenTheory

JUDGEMENT_ADVICE = "`show --judgements` says why."


def failed_judgements(theory: WrittenTheory, judgements: Sequence[Judgement]) -> list[Judgement]:
    forms_of: dict[Setting, list[str]] = {}
    for judgement in judgements:
        forms_of.setdefault(judgement.grammar.setting, []).append(judgement.form)
    licensed = {
        (setting, form): bool(licenser)
        for setting, forms in forms_of.items()
        for form, licenser in zip(forms, licensers_of(theory, OneGrammar(setting), forms))
    }
    return [each for each in judgements if licensed[each.grammar.setting, each.form] != each.is_licensed]


@within_node_limit
def changes_to_meet(theory: RuleTheory, judgements: Sequence[Judgement]) -> list[str] | None:
    """The fewest changes by which their one grammar would meet them all, as in 'NS=yes'. None if no grammar does."""
    from triggerlab.grammars.theory.sets.neighbours import nearest

    sets, setting = theory.sets, judgements[0].grammar.setting
    meeting = sets.legal
    for judgement, licensers in zip(judgements, licensers_of(theory.written, sets, [each.form for each in judgements])):
        meeting &= licensers if judgement.is_licensed else ~licensers
    if not meeting.satisfiable():
        return None
    return differences(theory.written.parameters, nearest(sets, meeting, setting), setting)
