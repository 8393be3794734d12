"""Running pdfLaTeX on what triggerlab writes."""

import subprocess


def assert_compiles_and_fits(source, folder):
    (folder / "paper.tex").write_text(source, "utf-8")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "paper.tex"]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    assert ran.returncode == 0, ran.stdout
    assert [line for line in ran.stdout.splitlines() if "Overfull" in line] == []
