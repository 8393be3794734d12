"""Every benchmark that needs no second installation, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

for script in sorted(Path(__file__).parent.glob("*.py")):
    if script.stem not in ("all", "measure", "against_release"):
        subprocess.run([sys.executable, script], check=True)
