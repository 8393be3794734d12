"""Each figure of Turkel's thesis and Marcolli's slides, beside ours. Exits 1 if an expected match fails."""

from triggerlab.commands.shared.options import option

EXAMPLES = ("reproduce", "reproduce -o thesis")
OPTIONS = {"output": option(str, "DIR", "Write the tables and figures to this folder.", "--output", "-o")}
