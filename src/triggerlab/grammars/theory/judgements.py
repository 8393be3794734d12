"""A theory's own tests: whether its named grammars license the forms that its `judgement` lines say they do."""

from collections.abc import Sequence
from dataclasses import replace

from triggerlab.grammars.theory.conditions import OneGrammar, Setting, differences
from triggerlab.grammars.theory.deriving.languages import licensers_of
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.reading.statements import read_theory
from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.grammars.theory.written import Judgement, WrittenTheory
from triggerlab.support.errors import TriggerlabError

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


def beyond_bounds(theory: WrittenTheory, judgements: Sequence[Judgement]) -> list[Judgement]:
    """Those whose grammar rejects the form only because of `depth` or `longest`, which are no claims about syntax."""
    if not theory.bounds:
        return []
    stars = {each: each._replace(is_licensed=False) for each in judgements}  # each fails where its form is licensed
    try:
        gained = set(failed_judgements(_without_bounds(theory), list(stars.values())))
    except TriggerlabError:  # without its bounds, the theory may be past parsing
        return []
    gained -= set(failed_judgements(theory, list(gained)))
    return [each for each, star in stars.items() if star in gained]


def is_licensed_without_bounds(theory: RuleTheory, form: str) -> bool:
    """By any legal grammar. It is False too if there are no bounds, or if the theory can't be parsed without them."""
    if not theory.written.bounds:
        return False
    try:
        [licensers] = within_node_limit(licensers_of)(_without_bounds(theory.written), theory.sets, [form])
    except TriggerlabError:
        return False
    return (licensers & theory.sets.legal).satisfiable()


def _without_bounds(theory: WrittenTheory) -> WrittenTheory:
    depths = {depth.line for depth in theory.depths.values()}
    lines = ("" if number in depths else line for number, line in enumerate(theory.text.splitlines(), 1))
    return replace(read_theory("\n".join(lines), theory.source), longest=None)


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
