"""`show --judgements`: a theory's own tests, and for each that fails, why it does and what would mend it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from triggerlab.commands.show.conditions import condition_sentence
from triggerlab.commands.show.result import ShowResult, advice_on
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import HasRules, has_rules
from triggerlab.grammars.theory.deriving.derivations import derivations_of
from triggerlab.grammars.theory.judgements import JUDGEMENT_ADVICE, beyond_bounds, changes_to_meet, failed_judgements
from triggerlab.grammars.theory.triggers import licensing_of
from triggerlab.grammars.theory.written import Judgement, NamedGrammar
from triggerlab.support.errors import TriggerlabError, listing, unknown
from triggerlab.views.document import Block, DrawnDerivation, Note, Table
from triggerlab.views.wording import agreeing

_MOST_EXPLAINED = 5


def shown_judgements(space: GrammarSpace, grammar: str | None, record: dict[str, Any]) -> ShowResult:
    """All of them, or those of one named grammar."""
    if not (has_rules(space) and space.theory.written.judgements):
        raise TriggerlabError(
            f"{space.name} has no judgements. A theory file states them in lines such as "
            "`judgement german: O V S` and `judgement german: * O S V`."
        )
    written = space.theory.written
    judgements = [each for each in written.judgements if grammar in (None, each.grammar.name)]
    if not judgements:
        names = dict.fromkeys(each.grammar.name for each in written.judgements)
        raise unknown("grammar with judgements called", str(grammar), names)
    return ShownJudgements(
        space=space,
        judgements=judgements,
        failed=failed_judgements(written, judgements),
        out_of_bounds=beyond_bounds(written, judgements),
        scenario=record,
        theory_text=written.text,
        notices=tuple(notice for notice in space.notices if not notice.endswith(JUDGEMENT_ADVICE)),
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShownJudgements(ShowResult):
    """A row for each judgement of each grammar. `expected` is whether the grammar should license the form."""

    space: HasRules
    judgements: list[Judgement]
    failed: list[Judgement]
    out_of_bounds: list[Judgement]

    @property
    def exit_status(self) -> int:
        return 1 if self.failed else 0

    @property
    def _lines_at_fault(self) -> list[int]:
        return [each.line for each in self.failed]

    def frames(self) -> Iterator[pl.DataFrame]:
        failed = set(self.failed)
        yield pl.DataFrame(
            {
                "grammar": each.grammar.name,
                "form": each.form,
                "expected": each.is_licensed,
                "holds": each not in failed,
                "line": each.line,
            }
            for each in self.judgements
        )

    def blocks(self) -> list[Block]:
        starred = pl.when("expected").then(pl.col("form")).otherwise("* " + pl.col("form"))
        rows = self.table.sort("holds", maintain_order=True).select("line", "grammar", starred.alias("form"), "holds")
        blocks: list[Block] = [self._verdict() + self._idle_stars(), Table(rows, shorten="if long")]
        explained = self.failed[:_MOST_EXPLAINED]
        for grammar in dict.fromkeys(each.grammar for each in explained):
            blocks += [block for each in explained if each.grammar == grammar for block in self._cause(each)]
            if any(each.grammar == grammar and each not in self.out_of_bounds for each in self.failed):
                blocks.append(self._cure(grammar))
        if len(self.failed) > len(explained):
            blocks.append(Note(f"These are the first {len(explained)} failures. --grammar G --form F explains any."))
        return blocks

    def _verdict(self) -> str:
        name, count, failures = self.space.name, len(self.judgements), len(self.failed)
        if count == 1:
            return f"In {name}, the one judgement {'fails' if failures else 'holds'}."
        if not failures:
            return f"In {name}, {'both' if count == 2 else f'all {count:,}'} judgements hold."
        return f"In {name}, {failures:,} of {count:,} judgements {'fails' if failures == 1 else 'fail'}."

    def _idle_stars(self) -> str:
        lines = list(dict.fromkeys(str(each.line) for each in self.out_of_bounds if not each.is_licensed))
        if not lines:
            return ""
        stars = agreeing(len(lines), "star on line {} holds", "stars on lines {} hold").format(listing(lines))
        return f" But the {stars} only because of {self.space.theory.written.bounds}, and would fail with no bound."

    def _cause(self, judgement: Judgement) -> list[Block]:
        """The derivation that should not exist, or the condition that is missing."""
        (name, setting, _), form, is_licensed, line = judgement
        theory = self.space.theory
        if not is_licensed:
            [derivation] = derivations_of(theory.written, setting, [form], every=False)
            opening = f"Line {line}: {name} licenses ‘{form}’, which has a star. This derivation should not exist:"
            return [opening, DrawnDerivation(derivation, every_tree=False)]
        if judgement in self.out_of_bounds:
            return [f"Line {line}: {name} would license ‘{form}’, but for {theory.written.bounds}."]
        licensing = licensing_of(theory, form)
        if licensing.size:
            return [f"Line {line}: {name} does not license ‘{form}’. {condition_sentence(theory, licensing)}"]
        return [f"Line {line}: no grammar licenses ‘{form}’. {advice_on(self.space, form, [])}".strip()]

    def _cure(self, grammar: NamedGrammar) -> str:
        own = [each for each in self.judgements if each.grammar == grammar]
        demands = {1: "the judgement", 2: "both judgements"}.get(len(own), f"all {len(own):,} judgements")
        changes = changes_to_meet(self.space.theory, own)
        if changes is None:
            return f"No grammar meets {demands} of {grammar.name}, so it is the rules that must change."
        if not changes:
            return f"{grammar.name} is not a legal grammar. Mend line {grammar.line} first."
        return f"The nearest grammar that meets {demands} of {grammar.name} has {listing(changes, most=100)}."
