"""What `repair` says to a person: the best cure in words, then as an option, and then a table of the others."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import polars as pl

from triggerlab.analyses.cures import Cure, CuresFound, Harm, Score, ScoredCure, gaining_grammars
from triggerlab.analyses.trials import NOTICEABLE_LOSS
from triggerlab.commands.shared.targets import is_named
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import MOST_ITEMS, Block, Note, Table, Verbatim, chance, percent, whole, without_blanks
from triggerlab.views.glosses import has_glosses, values_in_words
from triggerlab.views.labels import Labels, labels_of
from triggerlab.views.wording import agreeing, speech_phrase, stopping_remark, target_phrase

ALL = "(all)"

_MOST_VALUES_IN_A_SENTENCE = 2  # a cure with more has a paragraph to itself
_MOST_GLOSSES = 20  # more would fill the screen
_MOST_CURES_IN_PARAGRAPHS = 4
_MOST_HARMED_NAMED = 4
_LONGEST_LIST_OF_HARMED = 40  # characters
_FEW_TARGETS = 3  # the table then shows each one's cure


@dataclass(frozen=True, eq=False)
class Advice:
    found: CuresFound
    targets: Sequence[Scenario]  # those that were asked about

    def blocks(self, *, every_cure: bool = False) -> list[Block]:
        """Unless `every_cure` is asked for, one long cure is spelled out, and several targets have a row each."""
        if not self.found.cures:
            return [self._verdict]
        rows = self.found.cures if every_cure else self._best_rows
        advised = [self._advised] if self._advised else []
        long = [each for each in rows if _is_long(each.cure) and each is not self._advised]
        in_rows: Sequence[ScoredCure] = []  # long cures that the table spells out itself
        if not every_cure:
            has_room = not advised or (len(self.found.unlearnable) == 1 and not _is_long(advised[0].cure))
            long = long[:1] if has_room else []
        elif len(long) > _MOST_CURES_IN_PARAGRAPHS:
            long, in_rows = [], long
        table = replace(self._table(rows, in_rows), shorten="never" if every_cure else "to fit")
        cures = [block for each in (*advised, *long) for block in self._cure_blocks(each)]
        return [self._verdict, *cures, *self._widest_cure(), table, self._legend()]

    # The verdict

    @property
    def _verdict(self) -> str:
        first, names = self.targets[0], list(self.found.unlearnable)
        place, learner, remark = (
            f"In {first.space.name}{speech_phrase(first)}",
            first.learner.spec,
            stopping_remark(first),
        )
        if not names:
            subject = target_phrase(first) if len(self.targets) == 1 else "every target asked about"
            return f"{place}, {subject} is learnable by {learner}. There is nothing to repair.{remark}"
        subject = self._labels.listing(names) if len(names) <= MOST_ITEMS else counted(len(names), "target")
        if len(self.targets) == 1:
            subject = target_phrase(first)
        opening = f"{place}, {subject} {agreeing(len(names), 'is', 'are')} unlearnable by {learner}."
        if len(self.targets) == 1 and first.input is not None and not first.clean:
            opening = f"{place}, {subject} fails on some of what is heard, and {learner} is not sure to end with it."
        if not self.found.cures:
            return f"{opening} None of the cures tried helps.{remark}"
        if len(names) == 1:
            return f"{opening} {self._recommendation('The best cure found')}{remark}"
        return " ".join(filter(None, [opening, self._for_all_at_once(), self._one_at_a_time()])) + remark

    @cached_property
    def _advised(self) -> ScoredCure | None:
        """The best cure for the one unlearnable target, or for all at once."""
        best = self.found.best
        return best.get(None) if len(self.found.unlearnable) > 1 else next(iter(best.values()))

    def _recommendation(self, subject: str) -> str:
        assert self._advised
        cure, score, harm = self._advised.cure, self._advised.score, self._advised.harm
        what = self._in_words(cure)
        if _is_long(cure):
            what = f"start with default values for {len(cure.values)} of the {len(self._space.parameters)} parameters"
        least = ", and no fewer will do" if _is_long(cure) and cure.are_fewest and score.certain else ""
        return f"{subject} is to {what}{least}. That {_effect(score)}. {_harm_sentence(harm)}"

    def _for_all_at_once(self) -> str:
        if self._advised:
            return self._recommendation("The best cure found for all at once")
        if self.found.defaults_only:
            which = "both" if len(self.targets) == 2 else f"all {len(self.targets):,}"
            return f"No start is safe for {which} targets, so no default values serve them all."
        return "None of the cures tried helps them all."

    def _one_at_a_time(self) -> str:
        found, count = self.found, len(self.found.unlearnable)
        if not found.one_by_one or self._cures_all:
            return ""
        cured = sum(best.score.certain for name, best in found.best.items() if name)
        if not cured:
            return f"One at a time, none of the {count} is made learnable by the cures tried."
        return f"One at a time, {'each' if cured == count else f'{cured} of the {count}'} can be made learnable."

    def _widest_cure(self) -> list[str]:
        """Among many targets, the cure that was found for one and serves the most."""
        if not self.found.cured or len(self.found.unlearnable) <= _FEW_TARGETS or self._cures_all:
            return []
        cure, served = max(self.found.cured.items(), key=lambda each: len(each[1]))
        if len(served) == 1:
            return []
        what = self._spelled_out(cure) if _is_long(cure) else self._in_words(cure)
        return [f"Of the cures found, the one that cures most ({self._labels.listing(served)}) is to {what}."]

    @property
    def _cures_all(self) -> bool:
        return bool(self._advised and self._advised.score.certain)

    # Single cures

    def _in_words(self, cure: Cure, *, in_a_table: bool = False) -> str:
        """What to do, to follow 'to'. Values are said by their glosses."""
        if cure.noise:
            return f"add {percent(cure.noise)} noise, and judge learners after {counted(cure.after or 0, 'sentence')}"
        if cure.heard:
            return f"add ‘{cure.heard[1]}’ to the input, at the mean weight of its forms"
        if cure.added:
            return self._addition(*cure.added, in_a_table)
        if _is_long(cure):
            return f"start with {len(cure.values)} default values"
        start = f"start {values_in_words(self._space.parameters, cure.values)}"
        return start if cure.until is None else f"{start}, and keep to that for {counted(cure.until, 'sentence')}"

    def _spelled_out(self, cure: Cure) -> str:
        """A long cure within a sentence or a cell: by its glosses, unless they are too many."""
        if len(cure.values) > MOST_ITEMS:
            return f"start with {cure.start.replace(',', ', ')}"
        return f"start {values_in_words(self._space.parameters, cure.values)}"

    def _addition(self, grammar: int, form: int, in_a_table: bool) -> str:
        space = cast(Space, self._space)
        is_understood = in_a_table or len(self.found.unlearnable) == 1
        language = "its language" if is_understood else f"the language of {self._labels.short(space.names[grammar])}"
        phrase = f"add ‘{space.forms[form]}’ to {language}"
        if not in_a_table and (others := len(gaining_grammars(space, grammar)) - 1):
            phrase += f", which {counted(others, 'other grammar shares', 'other grammars share')}"
        return phrase if space.weights is None or (space.weights == 1).all() else f"{phrase}, at the mean weight"

    def _cure_blocks(self, scored: ScoredCure) -> list[Block]:
        """In words, unless the verdict has said it, and then as options of `learnability`."""
        cure, parameters = scored.cure, self._space.parameters
        options = [Verbatim(options_for(cure))] if options_for(cure) else []
        if not _is_long(cure):
            return list(options)
        whom = self._labels.short(scored.target) if scored.target else "all at once"
        values = "with these values:"
        if has_glosses(parameters, cure.values) and len(cure.values) <= _MOST_GLOSSES:
            values = f"{values_in_words(parameters, cure.values, named=False)}."
        is_alternative = self._advised and scored is not self._advised and scored.target == self._advised.target
        return [
            f"Another cure for {whom} is to start {values}" if is_alternative else f"For {whom}, start {values}",
            *options,
        ]

    # The table

    @property
    def _best_rows(self) -> list[ScoredCure]:
        """Of several targets, the named ones come first."""
        found = self.found
        if len({each.target for each in found.cures}) == 1:
            return found.cures
        named = {None, *(target.target_name for target in self.targets if is_named(target))}
        return sorted(found.best.values(), key=lambda each: each.target not in named)

    def _table(self, rows: Sequence[ScoredCure], spelled_out: Sequence[ScoredCure]) -> Table:
        """Each chance stands beside what it was with no cure, so that a row shows its gain."""
        frame = pl.DataFrame(
            [
                {
                    "target": each.target or ALL,
                    "cure": self._spelled_out(each.cure)
                    if each in spelled_out
                    else self._in_words(each.cure, in_a_table=True),
                    "learnable": each.learnable,
                    "worst_case": each.before and f"{chance(each.before.worst)} → {chance(each.score.worst)}",
                    "mean": each.before and f"{chance(each.before.mean)} → {chance(each.score.mean)}",
                    "starts_left": None if each.before else str(each.starts),
                    "harms": harms(each.harm, self._labels.short, briefly=True),
                }
                for each in rows
            ],
            infer_schema_length=None,
        )
        if len(self.targets) == 1:
            frame = frame.drop("target")
        is_whole = len(rows) == len(self.found.cures)
        title = "" if is_whole else "The best cure found for each target"
        total = len(self.found.cures)
        return Table(without_blanks(frame), title, formats={"starts_left": whole}, total_rows=total)

    def _legend(self) -> Note:
        found = self.found
        if found.defaults_only:
            named = "the grammars that the theory names" if found.all_named_checked else "some of the named grammars"
            sentences = [
                "Learners may change a default later. A cure harms a target if it leaves a greater share of the starts "
                f"doomed, which was checked only on the targets asked about and {named}."
            ]
        else:
            scope = (
                "some targets, where a row says so" if any(each.harm.sample for each in found.cures) else "every target"
            )
            sentences = [
                "The chances of success are exact, without the cure → with it. Harm is a fall of over "
                f"{NOTICEABLE_LOSS:g} in that chance, or a quarter more sentences, and was checked on {scope}."
            ]
        if found.chosen_on:
            sentences.append(
                f"A freeze, a level of noise or a single default for all at once was chosen on {found.chosen_on} "
                "evenly spaced targets, and then judged on all."
            )
        if self.targets[0].learner.stopped_from_outside and any(each.cure.noise for each in found.cures):
            sentences.append("Noise is compared with a learner that is not stopped, since under noise none is.")
        if unproved := [each.target or "all at once" for each in found.cures if each.cure.are_fewest is False]:
            sentences.append(
                f"For {self._labels.listing(unproved)} the search was cut short: none of the default values can be "
                "spared, but other values might be fewer."
            )
        return Note(" ".join(sentences))

    @property
    def _space(self) -> Space | TheorySpace:
        return cast("Space | TheorySpace", self.targets[0].space)

    @cached_property
    def _labels(self) -> Labels:
        return labels_of(self.targets)


def options_for(cure: Cure) -> str:
    """Those that give `learnability` the cure. There are none for an added form."""
    if cure.noise:
        return f"--noise {percent(cure.noise)} --after {cure.after}"
    start = f"--start {shlex.quote(cure.start)}" if cure.values else ""
    return f"{start} --learner {shlex.quote(cure.learner.spec)}" if cure.learner else start


def _is_long(cure: Cure) -> bool:
    return len(cure.values) > _MOST_VALUES_IN_A_SENTENCE


def _effect(score: Score) -> str:
    if score.certain:
        return "makes success certain"
    if score.worst == 0:
        return f"lifts mean success to {percent(score.mean)}, though some starts stay doomed"
    return f"gives {percent(score.worst)} success from the worst start, and {percent(score.mean)} on average"


# Harm


def harms(harm: Harm, call: Callable[[str], str], *, briefly: bool = False) -> str:
    """Such as 'lowers L3 by up to 0.33'. `call` says what to call a target."""

    def which(names: Sequence[str], sample: int | None) -> str:
        named = listing(list(map(call, names[:_MOST_HARMED_NAMED])))
        is_long = len(names) > _MOST_HARMED_NAMED or (briefly and len(named) > _LONGEST_LIST_OF_HARMED)
        return _share_of(len(names), sample) if sample or is_long else named

    parts = []
    if harm.losses:
        parts.append(f"lowers {which(list(harm.losses), harm.sample)} by up to {max(harm.losses.values()):.3g}")
    if harm.delays:
        slowed = which(list(harm.delays), harm.sample)
        parts.append(f"slows {slowed} by up to {max(harm.delays.values()):,.0f} sentences")
    if wholly := [name for name, share in harm.dooms.items() if share == 1]:
        parts.append(f"dooms every start for {which(wholly, None)}")
    if partly := [name for name, share in harm.dooms.items() if share < 1]:
        parts.append(f"dooms a greater share of starts for {which(partly, None)}")
    if parts or harm.sample is None:
        return "; ".join(parts) or "nothing"
    return {0: "not checked", 1: "not the one checked"}.get(harm.sample) or _share_of(0, harm.sample)


def _harm_sentence(harm: Harm) -> str:
    if harm.sample == 0:
        return "Harm to the other grammars was not checked."
    if harm.sample == 1:
        return f"It {'harms' if harm.count else 'does not harm'} the one other target checked."
    if harm.losses:
        return f"It lowers success for {_share_of(len(harm.losses), harm.sample)}."
    if harm.delays:
        return f"It slows {_share_of(len(harm.delays), harm.sample)}."
    if harm.dooms:
        return f"It dooms more starts for {len(harm.dooms)} of the {harm.sample} other targets checked."
    return f"It harms {_share_of(0, harm.sample)}."


def _share_of(count: int, sample: int | None) -> str:
    """'3 targets', or where only some were looked at, '3 of the 16 checked'."""
    if sample:
        return f"{count or 'none'} of the {sample:,} checked"
    return counted(count, "target") if count else "no target"
