"""Theories with features, recursion and locality, beside `v2`, which has none of them. All times are CPU times."""

import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path

from measure import best_time, process_cost, report

CLAUSE = files("triggerlab.domains").joinpath("theories/clause.theory").read_text(encoding="utf-8")
ITALIAN_FORMS = {2: 21_552, 3: 414_768}  # by depth


def verdict_cost(space: object, target: str, repeats: int) -> dict[str, object]:
    command = [sys.executable, "-m", "triggerlab", "learnability", str(space), "--target", target]
    cost = process_cost(command, repeats, cpu=True)
    return {"space": Path(str(space)).name, "target": target, **cost._asdict()}


def with_ratios(rows: list[dict[str, object]]) -> list[dict[str, object]]:
    return [{**row, "times v2's": row["seconds"] / rows[0]["seconds"]} for row in rows]


def main(folder: Path) -> None:
    own = folder / "clause.theory"
    own.write_text(CLAUSE, encoding="utf-8")
    deeper = {depth: folder / f"depth-{depth}.theory" for depth in ITALIAN_FORMS}
    for depth, path in deeper.items():
        path.write_text(CLAUSE.replace("depth Embedded: 1", f"depth Embedded: {depth}"), encoding="utf-8")

    jobs = [("v2", "L5"), ("clause", "german"), (own, "german"), ("clause", "all")]
    rows = [verdict_cost(space, target, 3) for space, target in jobs]
    rows += [verdict_cost(path, "italian", 1) for path in deeper.values()]
    report("A verdict, as a whole command", with_ratios(rows))

    import triggerlab as tl

    rows = []
    for space, target in jobs:
        seconds = best_time(lambda: tl.learnability(space, target=target).summary, 5, time.process_time)  # noqa: B023
        rows.append({"space": Path(str(space)).name, "target": target, "seconds": seconds})
    report("The same in a running Python", with_ratios(rows))
    for depth, path in deeper.items():
        assert len(tl.load(path).language("italian")) == ITALIAN_FORMS[depth]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
