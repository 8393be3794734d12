from collections import Counter, defaultdict

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_spaces import languages, random_space, syllable_rankings

import triggerlab as tl

seeds = st.integers(0, 10**6)


def differences(first, second):
    return [name for name in first if first[name] != second[name] and "*" not in (first[name], second[name])]


def class_by_definition(space, forms, form, parameter):
    licensers = [name for name in space.names if form in forms[name]]
    values = {space.setting(name)[parameter] for name in licensers} - {"*"}
    if len(values) == 1:
        return values.pop()
    for name in licensers:
        for other in space.neighbours(name):
            if form not in forms[other] and differences(space.setting(name), space.setting(other)) == [parameter]:
                return "*"
    return "~"


@settings(max_examples=15)
@given(seeds)
def test_classes_and_their_summary_follow_the_definition(seed):
    space = random_space(seed)
    forms, result = languages(space), tl.triggers(space)
    classes = {row["form"]: row for row in result.forms.iter_rows(named=True)}
    for form in space.forms[:10]:
        assert all(classes[form][p] == class_by_definition(space, forms, form, p) for p in "abcd")
    for parameter, value, count, grammars, triggered, example in result.summary.rows():
        found = {form for form, row in classes.items() if row[parameter] == value}
        holders = [name for name in space.names if space.setting(name)[parameter] == value]
        assert (count, grammars, triggered) == (len(found), len(holders), sum(bool(found & forms[h]) for h in holders))
        assert example in (found or {None})


@settings(max_examples=10)
@given(seeds)
def test_local_triggers_follow_the_definition(seed):
    space = random_space(seed)
    forms, setting = languages(space), {name: space.setting(name) for name in space.names}
    targets, listed = space.names[::5], defaultdict(set)
    for target, source, form, _ in tl.triggers(space, target=targets, pairs=True, forms=True).table.rows():
        listed[target, source].add(form)
    pairs = tl.triggers(space, target=targets).pairs
    assert pairs.height == len(targets) * (len(space) - 1)
    for target, source, relation, count, example, _ in pairs.rows():
        far = len(differences(setting[source], setting[target]))
        closer = [name for name in space.neighbours(source) if len(differences(setting[name], setting[target])) < far]
        own, wanted = forms[source], forms[target]
        expected = {form for name in closer for form in forms[name] & wanted - own}
        assert (listed[target, source], count) == (expected, len(expected))
        assert example in (expected or {None})
        holds = {"equal": own == wanted, "subset": own < wanted, "superset": own > wanted, "disjoint": not own & wanted}
        assert relation == next((name for name, true in holds.items() if true), "overlapping")


@given(seeds)
def test_subsets_follow_the_definition(seed):
    space = random_space(seed)
    forms, target = languages(space), space.names[1]
    expected = sorted((a, b) for a in forms for b in forms if forms[a] < forms[b])
    assert sorted(tl.triggers(space).subsets.rows()) == expected
    assert sorted(tl.triggers(space, target=target).subsets.rows()) == [pair for pair in expected if target in pair]


def test_a_path_of_local_triggers_leads_from_l1_to_l5_and_none_from_l2():
    counts = dict(tl.triggers("v2", target="L5").pairs.select("source", "local_triggers").rows())
    assert (counts["L1"], counts["L2"]) == (12, 0)


def test_the_thesis_examples_of_strong_and_weak_equivalence():
    rows = {row["form"]: row for row in tl.triggers("stress-qi", target=1).forms.iter_rows(named=True)}
    assert "3" in rows["20"]["strong_with"].split(", ")
    assert (rows["20000"]["equivalence"], rows["20000"]["weak_with"]) == ("weak", "3, 4, 10, 14")


@pytest.mark.parametrize("name", ["v2", "stress-qi"])
def test_equivalence_agrees_with_the_drawn_trees(name):
    space, trees = tl.load(name), defaultdict(list)
    for setting in space.settings:
        for derivation in space.theory.derivations(setting):
            trees[derivation.form].append(derivation.stages[-1].trees)
    expected = {
        form: None if len(each) == 1 else "weak" if len(set(each)) > 1 else "strong" for form, each in trees.items()
    }
    assert dict(tl.triggers(space).forms.select("form", "equivalence").rows()) == expected


def test_colag_has_the_classes_and_subsets_of_the_published_domain():
    result = tl.triggers("colag")
    parameters = [parameter.name for parameter in tl.load("colag").parameters]
    classes = "".join(result.forms.select(pl.concat_str(parameters)).to_series())
    assert classes[:13] == "~0*110~~0~*~~"
    assert Counter(classes) == {"~": 222_137, "0": 200_962, "1": 137_305, "*": 64_597}
    assert result.subsets.height == 27_028
    assert sorted(map(int, result.subsets.filter(subset="611")["superset"])) == [35, 163, 227, 547, 803, 867]


def test_a_trigger_in_a_ranking_space_is_about_two_constraints():
    forms = tl.triggers(syllable_rankings()).forms
    assert forms.filter(form="pat -> pa")["NoCoda>>Max"].to_list() == ["yes"]
