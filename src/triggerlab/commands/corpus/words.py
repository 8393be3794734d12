"""What `corpus` says about a fit."""

from collections import defaultdict
from itertools import takewhile
from pathlib import Path

import numpy as np

from triggerlab.analyses.corpus import CorpusFit
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import has_parameters, is_listed
from triggerlab.support.arrays import Array, Mask, first_greatest
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import MOST_ITEMS, percent, short_list
from triggerlab.views.labels import labels_in
from triggerlab.views.wording import agreeing, noise_phrase, time_phrase

_FORMS_NAMED = 3
_LONGEST_FORM = 60  # characters
_GRAMMARS_NAMED = 4
_NAMED_COMPARED = 6
_SERIOUS_GAP = 0.1  # if no grammar licenses this much of the input, that matters more than which fits best


def grammar_name(space: GrammarSpace, fit: CorpusFit, grammar: int) -> str:
    labels, name = labels_in(space), fit.grammars[grammar]
    return labels.short(name) if labels.describes(name) else labels.phrase(name)


def verdict(space: GrammarSpace, fit: CorpusFit) -> str:
    missed = ~fit.in_best & (fit.weights > 0)
    unlicensed = missed & fit.unlicensed
    sentences = [_winners(space, fit) + _agreement(space, fit) + _likelihood(space, fit)]
    if unlicensed.any():
        gap = f"No grammar of {space.name} licenses {_forms(fit, unlicensed, 'or')}."
        gap += "" if fit.log2_chances is None else unknown_words(fit)
        is_headline = fit.weights[unlicensed].sum() >= _SERIOUS_GAP * fit.weights.sum()
        sentences.insert(0 if is_headline else 1, gap)
    if (missed & ~unlicensed).any() and fit.best.any():
        best = np.flatnonzero(fit.best)
        count = fit.best_count or len(best)
        subject = _names(space, fit, best, brief=True)
        if not fit.has_every_grammar or any(
            labels_in(space).describes(fit.grammars[each]) for each in best[:MOST_ITEMS]
        ):
            subject = agreeing(count, "That one", "They") if not fit.tied.any() else "The best of them"
        fails = ("also " if unlicensed.any() else "") + agreeing(count, "fails", "fail")
        sentences.append(f"{subject} {fails} on {_forms(fit, missed & ~unlicensed, 'and')}.")
    return " ".join(sentences) + _named_fits(fit)


def _likelihood(space: GrammarSpace, fit: CorpusFit) -> str:
    if fit.log2_chances is None or not fit.best.any():
        return ""
    best = np.flatnonzero(fit.best)
    subject, count = agreeing(len(best), "It", "They"), len(best)
    if fit.tied.any():
        subject = agreeing(count, "The first", "The best of them")
    if is_uncompared := bool(fit.best_set and not fit.best_set.is_shown):
        best, count = best[:1], 1
        subject = f"They are too many to compare by likelihood, but {grammar_name(space, fit, best[0])}"
    bits, perplexity = (_span(figures[best]) for figures in (fit.bits_per_sentence, fit.perplexity))
    said = f" {subject} {agreeing(count, 'takes', 'take')} {bits} bits a sentence, for a perplexity of {perplexity}"
    if not fit.complete.any():
        missed = 1 - fit.coverage[best[0]]
        part = percent(missed) if fit.sentences is None else counted(round(missed * fit.sentences), "sentence")
        said += f", leaving out the {part} that {agreeing(count, 'it', 'each')} rejects"
    if not is_uncompared and (outdone := int((fit.less_likely & (fit.coverage == fit.coverage[best[0]])).sum())):
        others = counted(outdone, "other grammar licenses", "other grammars license")
        said += f". {others} as much, but with a lower likelihood"
    return f"{said}."


def figure(value: float) -> str:
    """Bits, or a perplexity."""
    return "" if np.isnan(value) else f"{value:,.3f}"


def _span(figures: Array) -> str:
    return " to ".join(dict.fromkeys([figure(figures.min()), figure(figures.max())]))


def unknown_words(fit: CorpusFit) -> str:
    """The words that the space lacks, commonest first."""
    counts: dict[str, float] = defaultdict(float)
    for form, words in fit.unknown.items():
        for word in words:
            counts[word] += fit.weights[form]
    if not any(counts.values()):
        return ""
    weight = fit.weights[list(fit.unknown)].sum()
    having = f"{percent(weight / fit.weights.sum()).capitalize()} of the input has"
    if fit.sentences is not None:
        having = counted(int(weight), "sentence has", "sentences have")
    commonest = [f"‘{_cut(word)}’" for word in sorted(counts, key=lambda word: -counts[word])]
    return f" {having} an unknown word: {listing(commonest, last='or', most=5)}."


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_FORM else f"{text[: _LONGEST_FORM - 1]}…"


def _named_fits(fit: CorpusFit) -> str:
    """How the grammars with names do, unless the verdict has already said so of them all."""
    named = named_by_coverage(fit)
    already_said = (fit.best | fit.tied)[named].all() and not _is_large_tie(fit)
    if not named or already_said or not fit.best.any():
        return ""
    first, *rest = named[:_NAMED_COMPARED]
    shares = [f"{fit.named[first]} licenses {percent(fit.coverage[first])}"]
    shares += [f"{fit.named[grammar]} {percent(fit.coverage[grammar])}" for grammar in rest]
    if len(named) > _NAMED_COMPARED:
        shares.append(f"{counted(len(named) - _NAMED_COMPARED, 'other')} no more than that")
    return f" Of the named grammars, {listing(shares)}."


def named_by_coverage(fit: CorpusFit) -> list[int]:
    return sorted(fit.named, key=lambda grammar: -fit.coverage[grammar])


def _winners(space: GrammarSpace, fit: CorpusFit) -> str:
    source, best = fit.heard.source, np.flatnonzero(fit.best)
    if not len(best):
        return f"No grammar of {space.name} licenses any of {source}."
    names, share = _names(space, fit, best), percent(fit.coverage[best[0]])
    if fit.best_count and fit.best_count > 1:
        return f"{fit.best_count:,} grammars tie as the best fit to {source}: each licenses {share} of what is heard."
    if not fit.has_every_grammar and not fit.best_count:
        return f"No grammar of {space.name} fits {source} better than {names}: it licenses {share} of what is heard."
    if not fit.tied.any():
        if len(best) == 1:
            return f"{names} fits {source} best: it licenses {share} of what is heard."
        return f"{names} tie as the best fit to {source}: each licenses {share} of what is heard."
    least = percent(fit.coverage[fit.tied].min())
    return (
        f"{_names(space, fit, _leaders(fit))} tie as the best fit to {source}: they license {least} to {share} of "
        f"what is heard, a difference that is within sampling error in {counted(fit.sentences or 0, 'sentence')}."
    )


def _agreement(space: GrammarSpace, fit: CorpusFit) -> str:
    """Of many grammars that tie, what the input does settle."""
    values = agreed_values(space, fit)
    return f" They agree on {listing(values, most=len(values))}." if values and _is_large_tie(fit) else ""


def agreed_values(space: GrammarSpace, fit: CorpusFit) -> list[str]:
    parameters = space.parameters if has_parameters(space) else ()
    return [f"{parameters[place].name}={parameters[place].spell(value)}" for place, value in fit.agreed.items()]


def _is_large_tie(fit: CorpusFit) -> bool:
    """Whether the verdict leaves some of the best fits unnamed."""
    return (fit.best_count or 0) > 1 or len(_leaders(fit)) > _GRAMMARS_NAMED


def _forms(fit: CorpusFit, which: Mask, last: str) -> str:
    """The commonest of some forms, each with its share."""
    texts, shares = list(fit.heard.weights), fit.weights / fit.weights.sum()
    order = _commonest(fit, which).tolist()
    named = [f"‘{_cut(texts[form])}’ ({percent(shares[form])})" for form in order[:_FORMS_NAMED]]
    if rest := order[_FORMS_NAMED:]:
        named.append(f"{counted(len(rest), 'other form')} ({percent(shares[rest].sum())})")
    return listing(named, last=last)


def _commonest(fit: CorpusFit, which: Mask) -> Array:
    forms = np.flatnonzero(which)
    return forms[np.argsort(-fit.weights[forms], kind="stable")]


def _leaders(fit: CorpusFit) -> Array:
    """The best grammars, and then those that tie with them."""
    grammars = np.flatnonzero(fit.best | fit.tied)
    return grammars[np.argsort(-fit.coverage[grammars], kind="stable")]


def _names(
    space: GrammarSpace, fit: CorpusFit, grammars: Array, *, most: int = _GRAMMARS_NAMED, brief: bool = False
) -> str:
    if is_listed(space) and len(grammars) > most:  # of many, those with a name such as English are named
        grammars = grammars[np.argsort(~np.isin(grammars, list(space.aliases.values())), kind="stable")]
    labels = labels_in(space)
    named = list(takewhile(lambda each: not labels.describes(fit.grammars[each]), grammars[:most].tolist()))
    if len(grammars) > 1 and len(named) < min(most, len(grammars)):  # several descriptions would fill the verdict
        others = counted(len(grammars) - len(named), "other grammar" if named else "grammar")
        return listing([*labels.shorts(fit.grammars[each] for each in named), others])
    first = grammars[: most if len(grammars) <= most else most - 1].tolist()
    names = [labels.short(fit.grammars[each]) if brief else grammar_name(space, fit, each) for each in first]
    return short_list(names, len(grammars))


def fate(space: GrammarSpace, fit: CorpusFit, learner: str, shares: Array, after: int, noise: float) -> str:
    leading = fit.best | fit.tied
    fitting, favourite = shares[leading].sum(), first_greatest(shares)
    if shares[~leading].any():  # a sum of floats may round up to 1
        fitting = min(float(fitting), np.nextafter(1, 0))
    best = agreeing(leading.sum(), "the best fit", "a best fit")
    when = time_phrase(after) + noise_phrase(noise)
    said = f"{percent(fitting).capitalize()} of {learner} learners hold {best} {when}"
    if leading[favourite] or shares[favourite] <= fitting:
        return f"{said}."
    return f"{said}, and {percent(shares[favourite])} hold {grammar_name(space, fit, favourite)}."


def several_verdict(space: GrammarSpace, fits: list[CorpusFit]) -> str:
    sources = short_sources(fits)
    missed = [source for source, fit in zip(sources, fits) if not fit.complete.any()]
    if not missed:
        return f"{space.name} generates all {len(fits):,} inputs: for each, some grammar licenses every form."
    if len(missed) < len(fits):
        return (
            f"{space.name} generates {len(fits) - len(missed):,} of the {len(fits):,} inputs. No one grammar licenses "
            f"all of {short_list(missed, last='or')}."
        )
    coverage = [float(fit.coverage.max()) for fit in fits]
    worst, best = int(np.argmin(coverage)), int(np.argmax(coverage))
    return (
        f"No grammar of {space.name} licenses all of any of the {len(fits):,} inputs. The best fits license from "
        f"{percent(coverage[worst])} of {sources[worst]} to {percent(coverage[best])} of {sources[best]}."
    )


def short_sources(fits: list[CorpusFit]) -> list[str]:
    """The inputs' names, without a folder that they all share."""
    sources = [fit.heard.source for fit in fits]
    folders = {Path(source).parent for source in sources}
    if len(folders) > 1 or not folders.pop().is_dir():
        return sources
    return [Path(source).name or source for source in sources]


def best_names(space: GrammarSpace, fit: CorpusFit) -> str:
    """For a cell of a table."""
    if not fit.best.any():
        return "none"
    if fit.best_count and fit.best_count > 1:
        return f"a tie of {fit.best_count:,} grammars"
    names = _names(space, fit, _leaders(fit), most=3)
    return f"a tie: {names}" if len(_leaders(fit)) > 1 else names


def best_named(fit: CorpusFit) -> str | None:
    """For a cell of a table: the named grammar that licenses the most."""
    return next((f"{fit.named[each]} ({percent(fit.coverage[each])})" for each in named_by_coverage(fit)), None)


def interval(fit: CorpusFit, grammar: int) -> str | None:
    low, high = fit.interval
    return None if fit.sentences is None else f"{low[grammar]:.3f}–{high[grammar]:.3f}"


def commonest_miss(fit: CorpusFit) -> str | None:
    """What the first of the best grammars fails on most."""
    licensed = fit.licensed[[int(fit.best.argmax())]].toarray()[0]
    missed = _commonest(fit, ~licensed & (fit.weights > 0))
    if not len(missed):
        return None
    return f"{list(fit.heard.weights)[missed[0]]} ({percent(fit.weights[missed[0]] / fit.weights.sum())})"


def legend(space: GrammarSpace, fits: list[CorpusFit]) -> str:
    sentences = ["Coverage is the share of the input that a grammar licenses."]
    if any(fit.sentences is not None for fit in fits):
        sentences.append("Intervals take the input as a random sample of sentences.")
    if any(fit.sentences is None for fit in fits):
        sentences.append("Weights that are not counts give no interval, and no test for a tie.")
    if any(fit.tied.any() for fit in fits):
        sentences.append("A grammar ties with the best if a sign test cannot tell them apart (p > 0.05).")
    if fits[0].log2_chances is not None:
        sentences.append(
            "Bits and perplexity are over the sentences that a grammar licenses, so compare them only where those "
            "are the same."
        )
    if not fits[0].has_every_grammar:
        are_all_shown = fits[0].best_set and fits[0].best_set.is_shown and fits[0].best_set.size > 1
        shown = "those that license most are shown" if are_all_shown else "one best grammar is shown"
        shown += " beside the named ones" if fits[0].named else ""
        sentences.append(f"{space.name} is too large to list, so {shown}, and other near ties are not looked for.")
    return " ".join(sentences)
