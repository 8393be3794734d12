"""The sentences that --hear gives."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from triggerlab.core.scenario import Scenario
from triggerlab.core.space import GrammarSpace
from triggerlab.spaces.capabilities import has_diagrams, numbers_covering
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError, as_typed, unknown


def scripted(scenario: Scenario, texts: Sequence[str]) -> tuple[Scenario, Array]:
    """The scenario in which they are heard, and their numbers there."""
    if scenario.noise:
        raise TriggerlabError("--hear gives every sentence, so there is none for --noise to change. Leave one out.")
    if scenario.later or (scenario.input is not None and scenario.target is not None):
        raise TriggerlabError("--hear gives every sentence, so none would come from --input. Leave one out.")
    forms = [form for text in texts for form in _forms_in(text, scenario.space)]
    space = scenario.space
    if has_diagrams(space):  # it numbers only the forms that may be heard
        scenario = replace(scenario, space=space.with_forms([*space.forms, *forms]))
    return scenario, np.array([scenario.space.form_numbers[form] for form in forms], np.int32)


def _forms_in(text: str, space: GrammarSpace) -> list[str]:
    """One form, or several with commas or semicolons between them."""
    if text.strip() in numbers_covering(space, [text.strip()]):
        return [text.strip()]
    forms = [" ".join(part.split()) for part in re.split(";" if ";" in text else ",", text)]
    known = numbers_covering(space, forms)
    for form in forms:
        if form not in known and has_diagrams(space):
            advice = f"`show {as_typed(space.name)} --grammar G --forms` lists those of a grammar."
            raise TriggerlabError(f"No grammar of {space.name} licenses {form!r}. {advice}")
        if form not in known:
            raise unknown(
                f"form of {space.name} that reads", form, known, f"`show {as_typed(space.name)} --forms` lists them."
            )
    return forms
