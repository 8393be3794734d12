"""One grammar's language among all the others of a theory too large to list: its triggers, supersets and subsets."""

from triggerlab.analyses.languages.triggers import Relatives
from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.deriving.languages import licensing_more
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.grammars.theory.triggers import form_classes
from triggerlab.support.arrays import Array


@within_node_limit
def classify_forms(space: TheorySpace, forms: list[str]) -> tuple[Array, list[int]]:
    """Their classes, and how many grammars license each."""
    sets, licensers = space.sets, space.licensers(forms)
    counts = {each: sets.count(each & sets.legal) for each in set(licensers)}
    return form_classes(space, forms), [counts[each] for each in licensers]


@within_node_limit
def relatives_of(space: TheorySpace, target: Setting) -> Relatives:
    sets, forms = space.sets, list(space.weighted_language(target))
    has_all = space.supersets_of(forms)
    has_more = licensing_more(space.theory.written, sets, forms, sets.everything)  # the legal ones are a large diagram
    return Relatives(
        supersets=sets.count(has_all & has_more),
        subsets=sets.count(sets.legal & ~has_all & ~has_more),
        equivalents=sets.count(has_all & ~has_more) - 1,
    )
