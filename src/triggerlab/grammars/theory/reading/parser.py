"""Parsing one line of a theory file, with an error that points at its first mistake."""

import re
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from triggerlab.grammars.theory.reading.lines import Line
from triggerlab.support.errors import listing

MOST_NESTING = 50

_ARROW = re.compile("-?->|→")
_OTHER_ARROW = re.compile(r"\s*(?P<symbol>[^\s=:>?]+)\s*(?P<arrow>=+>|-+ +>|:*=|[>:?])")
_WORD = re.compile(r"\w+")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")

_TOKEN_NAMES = {"NAME": "a name", "$END": "the end of the line"}
_CONDITION_WORDS = {"&": "and", "&&": "and", "∧": "and", ",": "and", "|": "or", "∨": "or"}

# What a mistake in each kind of line is answered with. Other kinds get a list of what could have stood there.
_EXAMPLES = {
    "parameter": "`parameter NS, NT` or `parameter head: first, last`",
    "word": "`word Art  # An article`",
    "grammar": "`grammar english: OPT, head=first`, leaving out what has its first value",
    "move": "`move Aux, Finite to C`",
    "draw": "`draw FiniteVP as VP`",
    "define": "`define Final: All or Verbal`",
    "feature": "`feature num: sg, pl`",
    "barrier": "`barrier Embedded`",
    "depth": "`depth Embedded: 1`",
    "longest": "`longest 8`",
    "lexicon": "`lexicon N: dog, cat` or `lexicon N: 200`",
    "judgement": "`judgement german: O V S` or `judgement german: * O S V`",
    "judgment": "`judgment german: O V S` or `judgment german: * O S V`",
}


@cache
def keywords() -> list[str]:
    """The words that can start a line in `theory.lark`."""
    first_tokens = _parser().parse_interactive("", start="statement").accepts()
    return sorted(_parser().get_terminal(name).pattern.value for name in first_tokens)


def outline_of(line: Line) -> list[Any]:
    """The line's parse, as `Parsed.of` takes it."""
    return _outline(line, _parse(line), 0)


def tokens_of(text: str) -> list[Token]:
    """Those of a line without its comment, as far as its first mistake."""
    parser = _parser().parse_interactive(text, start="rule" if _ARROW.search(text) else "statement")
    tokens: list[Token] = []
    with suppress(UnexpectedCharacters, UnexpectedToken):
        for token in parser.iter_parse():
            tokens.append(token)
    return tokens


def _outline(line: Line, part: Tree[Token] | Token, depth: int) -> list[Any]:
    if isinstance(part, Token):
        return [str(part), part.column]
    if depth > MOST_NESTING:
        raise line.error(1, f"This condition is nested over {MOST_NESTING} deep. Simplify it.")
    return [str(part.data), [_outline(line, child, depth + 1) for child in part.children]]


def _parse(line: Line) -> Tree[Token]:
    if control := _CONTROL.search(line.text):
        raise line.error(control.start() + 1, "This is a control character. Delete it.")
    is_rule = bool(_ARROW.search(line.text))
    if not is_rule:
        _check_arrow(line)
    try:
        return _parse_whole_words(line.text, "rule" if is_rule else "statement")
    except UnexpectedCharacters as error:
        problem = "Square brackets come in pairs, and hold a mark or features, as in [+WH] or NP[sg]."
        raise line.error(error.column, problem) from None
    except UnexpectedToken as error:
        ended = error.token.type == "$END"
        column = len(line.text) + 1 if ended else error.column
        found = "" if ended else str(error.token)
        advice = _rule_advice if is_rule else _statement_advice
        before = line.text[: column - 1].strip()
        expected = set(error.accepts or error.expected)
        is_treebank = not is_rule and line.text.split()[0].casefold() == "treebank"
        problem = (not is_treebank and _clause_advice(before, found, expected)) or advice(line, before, found)
        if not is_rule and _first_word(line).casefold() not in keywords():
            column = len(line.text) - len(line.text.lstrip()) + 1
        raise line.error(column, problem or _surprise(found, expected)) from None


def _first_word(line: Line) -> str:
    first = line.text.split()[0]
    return first.partition(":")[0] or first


def _parse_whole_words(text: str, start: str) -> Tree[Token]:
    """Where no name can stand, Lark would find a keyword at the start of a longer word, such as `or` in `order`."""
    parser = _parser().parse_interactive(text, start=start)
    for token in parser.iter_parse():
        word = _WORD.match(text, token.start_pos or 0)
        if token.type != "NAME" and word and word[0] != token:
            raise UnexpectedToken(token.update("NAME", word[0]), parser.accepts())
    return parser.feed_eof()


def _check_arrow(line: Line) -> None:
    match = _OTHER_ARROW.match(line.text)
    if match and match["symbol"].casefold() not in keywords():
        lost = " An arrow becomes ? unless the file is saved as UTF-8." if match["arrow"] == "?" else ""
        raise line.error(match.start("arrow") + 1, f"Write `->` for `{match['arrow']}` in a rule.{lost}")


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("theory.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start=["rule", "statement"], maybe_placeholders=False)


def _surprise(found: str, expected: set[str]) -> str:
    """What could have stood here."""
    if expected <= {"$END", "<END-OF-FILE>"}:
        return f"`{found}` cannot stand here. The line is whole without it."
    spellings = {terminal.name: f"`{terminal.pattern.value}`" for terminal in _parser().terminals}
    spellings |= {"_ARROW": "`->`"} | _TOKEN_NAMES
    options = listing(sorted(spellings[name] for name in expected), last="or")
    return f"`{found}` cannot stand here. Write {options}." if found else f"The line ends too soon. Add {options}."


def _clause_advice(before: str, found: str, expected: set[str]) -> str:
    """For mistakes in conditions and after semicolons, which any line may have."""
    if "REVERSED" in expected:
        close = get_close_matches(found.casefold(), ["if", "reversed", "any", "weight", "default", "zipf"], 1)
        guess = f" Did you mean {close[0]}?" if close else ""
        clauses = "`if ...`, `reversed if ...`, `any order`, `weight 3`, `default yes` or `zipf`"
        return f"After a semicolon comes {clauses}.{guess}"
    if found == "," and re.search(r"; *weight +[0-9]+$", before):
        return "Write a weight with a point, as in 0.5."
    if found in (":", "=") and re.search(r"; *(default|weight)$", before):
        return f"Leave out `{found}`, as in `; default yes` or `; weight 3`."
    if "AND" not in expected:
        return ""
    if found.casefold() in ("and", "or", "not"):
        return "Write `and`, `or` and `not` in small letters, and put `and` or `or` before `not`."
    if found in ("≠", "!"):
        return "For a value that a parameter lacks, write `not head=last`."
    if found in _CONDITION_WORDS:
        return f"Write `{_CONDITION_WORDS[found]}` for `{found}` in a condition."
    if found in ("if", "reversed", "any", "weight", "default"):
        return f"Put a semicolon before `{found}`."
    if before.count("(") > before.count(")") and found in ("", ";"):
        return "A parenthesis is still open. Add `)`."
    if before.split()[-1].casefold() in ("not", "!", "~", "¬"):
        return "Write `not` in small letters, as in `not NS`."
    return ""


def _rule_advice(line: Line, before: str, found: str) -> str:
    if not _ARROW.search(before):
        return "A rule has one symbol, with no spaces, before its arrow, as in `IP -> S I'`."
    if _ARROW.fullmatch(found):
        return "A line has one rule. Start a new line for the next."
    if found == "=" and re.search(r"\bif\b", before) and ";" not in before and not re.search(r"<[^>]*$", before):
        return "Put a semicolon before the condition, as in `; if NS`."
    if ";" in before:
        return "Conditions come last, after all of a line's alternatives." if found == "|" else ""
    if re.search(r"<[^>]*$", before):
        return "A landing site is written `<T>`, or with a condition as `<T if VtoT>`."
    if before.count("(") > before.count(")"):
        return "Parentheses hold one optional item, as in `(Adv)`. Add `)`, or give several items a rule of their own."
    if found in ("", "|", ";") and (before.endswith("|") or _ARROW.fullmatch(before.split()[-1])):
        return "This alternative is empty. Write `_` for nothing."
    if found == ",":
        return "Separate items with spaces, and alternatives with `|`."
    return ""


def _statement_advice(line: Line, before: str, found: str) -> str:
    first = _first_word(line)
    if first.casefold() not in keywords():
        if first.casefold() in ("default", "defaults"):
            return "A default ends its parameter's own line, as in `parameter NS ; default no`."
        if close := get_close_matches(first.casefold(), keywords(), 1, 0.7):
            return f"No line starts with {first!r}. Did you mean {close[0]}?"
        if first.startswith(("|", ";")):
            return "A rule stays on one line. Join this to the line above, or repeat its left side and arrow."
        return (
            "This is not a rule, which has an arrow, as in `IP -> S I'`. Other lines start with "
            "a word such as parameter, feature, grammar, move or judgement, and comments with #."
        )
    if first.casefold() == "treebank":
        return _treebank_advice(before, found)
    if found in ("if", "default", "zipf"):
        return f"Put a semicolon before `{found}`."
    if first.casefold() == "parameter" and found[:1].isalpha() and before != first and before[-1].isalnum():
        last = re.split(r"[\s,:]", before)[-1]
        return f"A name has no spaces. Write `{last}-{found}` for one name, or `{last}, {found}` for two."
    if first.casefold() in _EXAMPLES and ";" not in before:
        surprise = f"`{found}` cannot stand here." if found else "The line ends too soon."
        return f"{surprise} Write it as in {_EXAMPLES[first.casefold()]}."
    return ""


def _treebank_advice(before: str, found: str) -> str:
    if ":" not in before:
        return (
            "Write `treebank heads: TEST`, `treebank word W: TEST`, `treebank open: TEST` or `treebank skip: TEST`, "
            "with a test such as deprel=amod."
        )
    if ";" in before or found in (";", "once"):
        return "Only a `treebank word` line has a semicolon, and only `once` follows it, as in `deprel=amod ; once`."
    if found in (",", "|"):
        return "Join tests with `and` or `or`, as in `deprel=obj or deprel=iobj`."
    return ""
