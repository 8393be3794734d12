"""What the names on the page mean: the parameters, the words, the named grammars, the learners and the terms."""

import inspect
from dataclasses import replace

import numpy as np
import polars as pl

from triggerlab.commands.report.coverage import Coverage
from triggerlab.commands.shared.loading import load_learner
from triggerlab.commands.show.parameters import parameter_table
from triggerlab.core.learner import Learner
from triggerlab.core.settings import spell_value
from triggerlab.core.space import GrammarSpace
from triggerlab.domains.catalogue import entry_of
from triggerlab.grammars.capabilities import has_rules, has_tableaux
from triggerlab.grammars.listed.space import Space
from triggerlab.learning.catalogue import FULL_NAMES
from triggerlab.views.document import Table, without_blanks
from triggerlab.views.labels import Labels
from triggerlab.views.report.page import Key
from triggerlab.views.wording import setting_phrase

_MOST_GRAMMARS_LISTED = 16

TRAP_KINDS = (
    "A trap is a superset if it licenses all the target's forms, a local maximum if it is any other single grammar, "
    "and an archipelago if it is a group among which the learner wanders."
)
_OF_PARAMETERS = "A grammar gives a value to each parameter."
_OF_RANKINGS = "A grammar ranks the constraints. In A>>B, A is ranked above B."
_SUCCESSES = {
    "language": "Holding a grammar that has the target's language. No learner can tell such grammars apart.",
    "grammar": "Holding the target itself.",
    "superset": "Holding a grammar that licenses all the target's forms.",
}
_PARAMETER_TERMS = {
    "grammar": "One way for a language to work: a value for each parameter. It is what a learner must find.",
    "parameter": "A point on which languages differ, with a few possible values.",
    "suspended": "A parameter that does not apply in some grammar is suspended there, and is marked *.",
    "form": "A type of sentence or word. A grammar licenses some forms, which are its language, and fails on the rest.",
    "neighbours": "Grammars that differ in exactly one parameter.",
    "distance": "How many parameters are set wrongly.",
}
_RANKING_TERMS = {
    "grammar": "One way for a language to work: a ranking of the constraints. It is what a learner must find.",
    "constraint": "A demand on outputs. Of an input's candidates, the one that does best on the highest demands wins.",
    "parameter": "The order of one pair of constraints, as in A>>B=yes.",
    "form": "An input with its output. A ranking licenses the forms that win under it, and fails on the rest.",
    "neighbours": "Rankings that differ by one swap of adjacent constraints.",
    "distance": "How many pairs of constraints are in the wrong order.",
}
_TERMS = {
    "target": "The grammar whose speakers the learner hears.",
    "start, or source": "The grammar that a learner begins with. A random start is any grammar, with equal chances.",
    "farthest start": "The grammar at the greatest distance from the target.",
    "safe": "A learner that starts there is certain to succeed.",
    "at risk": "A learner that starts there may succeed, and may fail.",
    "doomed": "A learner that starts there never succeeds. It is in a trap already, or can only end in one.",
    "learnable": "The learner is certain to succeed from every start.",
    "trap": "A grammar, or a group of them, that does not succeed and that a learner never leaves.",
    "superset": "A trap that licenses all the target's forms, so that there is never an error to learn from.",
    "local maximum": "A trap of one grammar, which fails on some forms, though no move that is open to it mends any.",
    "archipelago": "A trap of several grammars, among which the learner wanders for ever.",
    "exact": "Counted, or solved from the learner's Markov chain, with nothing simulated.",
    "sampled": "Estimated from simulated learners, so that another seed gives somewhat different numbers.",
}


def key_of(cover: Coverage) -> Key:
    learners = map(load_learner, cover.compared)
    ranks = has_tableaux(cover.loaded)
    entry = entry_of(cover.loaded)
    notation, own_terms = (entry.notation, entry.terms) if entry else ("", {})
    terms = {**(_RANKING_TERMS if ranks else _PARAMETER_TERMS), "success": _SUCCESSES[cover.success], **_TERMS}
    return Key(
        introduction=f"{_OF_RANKINGS if ranks else _OF_PARAMETERS} {notation}".strip(),
        tables=_grammar_tables(cover.listed, cover.labels) if cover.is_listed else [_target_table(cover)],
        words=_word_glosses(cover.loaded),
        learners={learner.spec: _learner_meaning(learner) for learner in learners},
        terms={**terms, **own_terms},
    )


def _word_glosses(space: GrammarSpace) -> dict[str, str]:
    meanings: dict[str, list[str]] = {}
    for gloss in space.theory.written.glosses if has_rules(space) else ():
        meanings.setdefault(", ".join(gloss.words), []).append(gloss.meaning)
    return {words: "; ".join(each) for words, each in meanings.items()}


def _target_table(cover: Coverage) -> Table:
    """Each parameter, with each target's value for it."""
    table, names = parameter_table(cover.space), [scenario.target_name for scenario in cover.detailed]
    # A target's name may be that of another column, so it is only a heading.
    values = [pl.Series(f"target {place}", [*cover.space.setting(name).values()]) for place, name in enumerate(names)]
    headings = {column.name: cover.labels.short(name) for column, name in zip(values, names)}
    return replace(table, frame=table.frame.hstack(values), headings=headings)


def _grammar_tables(space: Space, labels: Labels) -> list[Table]:
    """The parameters, and all the grammars if they are few, or else those with aliases."""
    if has_tableaux(space):
        tableaux = space.rankings.tableaux
        constraints = pl.DataFrame({"constraint": tableaux.constraints, "in_full": tableaux.long_names or None})
        return [Table(without_blanks(constraints))]
    shown = range(len(space)) if len(space) <= _MOST_GRAMMARS_LISTED else list(dict.fromkeys(space.aliases.values()))
    rows = []
    for grammar in shown:
        name = space.names[grammar]
        if name == space.spell(grammar) and "=" in name:  # it would only repeat the values
            name = labels.short(name)
        others = [alias for alias in space.aliases_of(grammar) if alias != name]
        rows.append({"grammar": name, "also_called": ", ".join(others) or None, "values": setting_of(space, grammar)})
    grammars = [Table(without_blanks(pl.DataFrame(rows, infer_schema_length=None)), shorten="never")] if rows else []
    return [parameter_table(space), *grammars]


def setting_of(space: Space, grammar: int) -> str:
    """'P1=0, P2=1'. A ranking's name already says all that its parameters would."""
    return setting_phrase(space, np.array([grammar]))


def title_of(cover: Coverage, name: str) -> str:
    """With every name that it goes by: 'L5 (SVO-V2, english)'."""
    grammar, first = cover.space.find(name), cover.labels.short(name)
    aliases = [alias for alias, each in cover.space.aliases.items() if each == grammar]
    if len(aliases) < 2:
        return first if cover.labels.describes(name) else cover.labels.phrase(name)
    others = [each for each in dict.fromkeys((name, *aliases)) if each.casefold() != first.casefold()]
    return f"{first} ({', '.join(others)})"


def _learner_meaning(learner: Learner) -> str:
    """What it does, with each setting that was changed, and its source."""
    holder = learner.settings_holder
    sentences = [f"{FULL_NAMES[learner.name]}."] if learner.name in FULL_NAMES else []
    sentences += inspect.cleandoc(type(holder).__doc__ or "").splitlines()[:1]
    for each in holder.setting_fields():
        if (value := getattr(holder, each.name)) != each.default and "meaning" in each.metadata:
            sentences.append(f"Here {each.name}={spell_value(value)} ({each.metadata['meaning']}).")
    if learner.source:
        sentences.append(f"Source: {learner.source}.")
    return " ".join(sentences)
