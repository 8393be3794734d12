"""Small random theories, and their languages by brute force, straight from the manual's definitions."""

import random
from fractions import Fraction
from itertools import product

SITES = ("X", "Y")


def random_theory(seed, *, weights=False, silence=False):
    """The text of a theory. Its parameters may be many-valued or suspended, and its items may move."""
    rng = random.Random(seed)
    sizes = [rng.choice([2, 2, 2, 3, 4]) for _ in range(rng.randint(2, 5))]

    def condition(below, depth=0):
        if depth < 2 and rng.random() < 0.35:
            return f"({condition(below, depth + 1)} {rng.choice(['and', 'or'])} {condition(below, depth + 1)})"
        number = rng.randrange(below)
        return f"{rng.choice(['', '', 'not '])}P{number}=v{rng.randrange(sizes[number])}"

    lines = []
    for number, size in enumerate(sizes):
        applies = f" ; if {condition(number)}" if number and rng.random() < 0.35 else ""
        lines.append(f"parameter P{number}: {', '.join(f'v{value}' for value in range(size))}{applies}")
    if rng.random() < 0.5:
        lines.append(f"illegal P0=v1 and {condition(len(sizes))}")

    def item(level):
        name = rng.choice([*"abcd", *(f"N{lower}" for lower in range(level + 1, 4)), "_", "[+f]"])
        name = f"{{{name}}}" if silence and name != "_" and rng.random() < 0.3 else name
        name += f">{rng.choice(SITES)}" if rng.random() < 0.1 else ""
        return f"({name})" if rng.random() < 0.15 else name

    lines += ["N0 -> s N1 ; reversed if P0=v0", f"N0 -> <X> (<Y>) N1 N2 ; if {condition(len(sizes))}"]
    lines += ["N1 -> a | b>X", f"N2 -> c d | d>Y ; reversed if {condition(len(sizes))}", "N3 -> e"]
    for _ in range(rng.randint(3, 7)):
        level = rng.randrange(4)
        line = f"N{level} -> {' '.join(item(level) for _ in range(rng.randint(1, 3)))}"
        line += f" ; if {condition(len(sizes))}" if rng.random() < 0.8 else ""
        line += f" ; reversed if {condition(len(sizes))}" if rng.random() < 0.6 else ""
        lines.append(line + (f" ; weight {rng.choice([2, 3, 0.5])}" if weights and rng.random() < 0.5 else ""))
    if silence:  # what moves may land inside the silent phrase or outside it, and may take a silent phrase along
        lines += ["N0 -> <X> (<Y>) {M}", "M -> (<Y>) m Carrier>X | m N1 N2", "Carrier -> k N2 | l {N2}"]
    if rng.random() < 0.5:
        lines.append(f"move c, N1 to {rng.choice(SITES)} ; if {condition(len(sizes))}")
    return "\n".join(lines)


def legal_settings(theory):
    settings = product(*([*range(len(parameter.values)), -1] for parameter in theory.parameters))
    return [
        setting
        for setting in settings
        if all(applies.holds(setting) == (value >= 0) for applies, value in zip(theory.applies, setting))
        and not any(ban.condition.holds(setting) for ban in theory.bans)
    ]


def brute_language(theory, setting):
    """Each form with its weight, from every derivation in turn."""

    def readings(item):
        if item.site:
            found = [([("site", item.site)], [], 1)]
        elif item.symbol in theory.rules_of:
            found = list(derivations(item.symbol))
        else:
            found = [([item.symbol] if item.symbol else [], [], 1)]
        if item.silent:
            found = [([], moving, weight) for _, moving, weight in found]
        allowed = [move.site for move in item.moves if move.condition.holds(setting)]
        sites = [item.moves_to] if item.moves_to else allowed
        moved = [([], [*moving, (site, words)], weight) for site in sites for words, moving, weight in found]
        return (moved if item.moves_to else found + moved) + ([([], [], 1)] if item.optional else [])

    def derivations(symbol):
        for rule in (rule for rule in theory.rules_of[symbol] if rule.condition.holds(setting)):
            items = rule.items[::-1] if rule.reversal.holds(setting) else rule.items
            for parts in product(*map(readings, items)):
                moving = [mover for _, movers, _ in parts for mover in movers]
                waiting, words, weight = dict(moving), [], Fraction(rule.weight)
                if len(waiting) < len(moving):
                    continue
                for part, _, factor in parts:
                    weight *= factor
                    for word in part:
                        words += [word] if isinstance(word, str) else waiting.pop(word[1], [None])
                if None not in words:
                    yield words, list(waiting.items()), weight

    language = {}
    for words, moving, weight in derivations(theory.start):
        if not moving:
            form = " ".join(words).replace(" [", "[") or "∅"
            language[form] = max(weight, language.get(form, 0))
    return language


def random_hierarchy(seed):
    """The text of a deep little hierarchy, with defaults and bans, in which each word shows some condition."""
    rng = random.Random(seed)
    sizes = [rng.choice([2, 2, 2, 3, 4, 5]) for _ in range(rng.randint(4, 6))]

    def test(below):
        number = rng.randrange(below)
        return f"{rng.choice(['', '', 'not '])}P{number}=v{rng.randrange(sizes[number])}"

    def condition(below):
        return rng.choice([" and ", " or "]).join(test(below) for _ in range(rng.randint(1, 2)))

    lines = []
    for number, size in enumerate(sizes):
        line = f"parameter P{number}: {', '.join(f'v{value}' for value in range(size))}"
        line += f" ; if {condition(number)}" if number and rng.random() < 0.7 else ""
        lines.append(line + (f" ; default v{rng.randrange(size)}" if rng.random() < 0.6 else ""))
    lines += [f"illegal P{len(sizes) - 1}=v{value} and {test(len(sizes) - 1)}" for value in range(rng.randrange(2))]
    return "\n".join([*lines, "S -> a", *(f"S -> w{word} ; if {condition(len(sizes))}" for word in range(9))])
