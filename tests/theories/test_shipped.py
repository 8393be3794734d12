"""The built-in theories. Run this file as a script to rewrite the stored parses of v2's lines."""

import hashlib
import json
import subprocess
import sys

import pytest

import triggerlab as tl
from triggerlab.domains.written import OUTLINES, shipped_text, shipped_theory
from triggerlab.grammars.theory.notices import notices_on
from triggerlab.grammars.theory.reading.lines import lines_of
from triggerlab.grammars.theory.reading.parser import outline_of
from triggerlab.simulation.resuming import _contents, _digest
from triggerlab.views.trees.text import bracketed


def v2_outlines():
    return {line.text: outline_of(line) for line in lines_of(shipped_text("v2"), "v2") if line.text}


def digest(lines):
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def test_the_stored_parses_are_the_parsers():
    assert json.loads(OUTLINES.read_text(encoding="utf-8")) == v2_outlines(), f"Run python {__file__}"


def test_v2_loads_neither_the_parser_nor_the_diagrams():
    script = "import sys, triggerlab; triggerlab.load('v2'); print({'lark', 'oxidd'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.strip() == "set()"


@pytest.mark.parametrize("name", ["v2", "colag", "forty", "clause", "cinque"])
def test_no_built_in_theory_deserves_a_notice(name):
    assert notices_on(shipped_theory(name), tl.load(name) if name == "v2" else None) == ()


@pytest.mark.parametrize("name", ["v2", "colag", "forty", "clause", "cinque"])
def test_every_word_of_a_built_in_theory_is_glossed_once(name):
    written = shipped_theory(name).written
    words = {item.name for rule in written.rules for item in rule.items if item.symbol and not item.is_phrase}
    assert sorted(word for gloss in written.glosses for word in gloss.words) == sorted(words)


def test_forty_is_the_space_that_stored_simulations_name():
    """The digest was taken from release 0.2.0, which had no glosses of words."""
    assert _digest(*_contents(tl.load("forty"))).startswith("f095c66c93a48ba8")


@pytest.mark.parametrize(
    ("name", "forms", "trees"),
    [("v2", "e4d5d8de5318f48d", "8270e52e6615eba9"), ("colag", "7e26ad64c0b3cbab", "db0889b4729155e2")],
)
def test_form_numbers_and_surface_trees_are_those_of_the_first_release(name, forms, trees):
    """The digests were taken from that release, whose spaces were derived in Python."""
    space = tl.load(name)
    derivations = space.theory.derivations(space.settings[space.find("german")])
    assert digest(space.forms) == forms
    assert digest(sorted(f"{each.form} {bracketed(each.stages[-1].trees[0])}" for each in derivations)) == trees


if __name__ == "__main__":
    rows = ",\n".join(f"{json.dumps(text)}: {json.dumps(outline)}" for text, outline in v2_outlines().items())
    OUTLINES.write_text(f"{{\n{rows}\n}}\n", encoding="utf-8")
