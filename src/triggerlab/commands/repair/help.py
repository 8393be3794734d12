"""Cures for unlearnable targets, and what each one harms."""

from triggerlab.commands.shared.options import option

EXAMPLES = ("repair v2", "repair colag --target english", "repair forty", "repair my-space.csv --until 200")
OPTIONS = {"until": option(str, "M", "How many sentences a maturation freeze lasts.")}
