import pytest
from saving import contents, write

import triggerlab as tl
from triggerlab.formats.reading import read_input, read_space
from triggerlab.support.errors import TriggerlabError

LAYOUTS = {
    "ids": "{grammar}\t{id}\t{tree}\n",
    "bits": "{grammar:013b}\t{force}  \t{words:50}\t(ROOT (CP ...))\t{grammar}\t{id}\t{tree}\n",
    "numbers": "{grammar}\t{force}\t{words}\n",
    "quoted": '{grammar}\t{id}\t"{force}"\t"{words}" \t{tree}\r\n',
}


def cuny_file(folder, layout, grammars):
    colag = tl.load("colag")
    lines = [
        LAYOUTS[layout].format(grammar=grammar, id=colag.form_numbers[form], force=force, words=words, tree=tree)
        for grammar in grammars
        for form in colag.language(str(grammar))
        for force, words in [form.split(" ", 1)]
        for tree in range(1 + len(form) % 3)
    ]
    return write(folder, "".join(lines), "colag.txt")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_languages_of_colag(tmp_path, layout):
    space, colag = read_space(cuny_file(tmp_path, layout, [3856, 611, 99])), tl.load("colag")
    assert space.names == ["99", "611", "3856"]
    assert space.weights is None
    assert space.neighbours("english") == ["99"]
    for name in space.names:
        assert space.setting(name) == colag.setting(name)
        assert sorted(space.language(name)) == sorted(colag.language(name))


def test_ids_that_are_not_those_of_colag_stay_ids(tmp_path):
    space = read_space(write(tmp_path, "grammar\tsentence\ttree\n611\t0\t1\n611\t7\t1\n611\t7\t2\n"))
    assert contents(space)["611"][1] == {"0": 1, "7": 1}
    assert "not those of `colag`" in space.description


def test_as_input_grammars_count_equally_and_trees_do_not_count(tmp_path):
    heard = read_input(write(tmp_path, "1\tDEC\ta\n1\tDEC\ta\n1\tQ\ta\n2\tQ\ta\n"))
    assert heard.weights == {"DEC a": 0.25, "Q a": 0.75}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("611\tDEC\ta\n9000\tDEC\ta\n", "row 2: 9000 is not a CoLAG grammar"),
        ("1000000000000\tDEC\ta\n101\tDEC\ta\n", "row 2: .*leading zeros"),
        ("611\t1\tDEC\ta\t5\n611\t2\tDE\n", "row 2: column 3 .* DEC, Q or IMP"),
        ("611\t1\t1\n611\t2\n", "row 2: column 3 .* a number"),
    ],
)
def test_damaged_rows_are_refused(tmp_path, text, message):
    with pytest.raises(TriggerlabError, match=message):
        read_space(write(tmp_path, text))


def test_the_list_of_sentences_is_not_taken_for_grammars(tmp_path):
    path = tmp_path / "sentences.txt"
    path.write_text("".join(f"{number}\tDEC\t{'Adv ' * number}S Verb\n" for number in range(20)))
    with pytest.raises(tl.TriggerlabError, match="sentences, not grammars"):
        tl.load(path)
