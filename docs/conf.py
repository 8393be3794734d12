"""Sphinx's settings for the manual. `make docs` builds it in build/manual."""

import sys
from pathlib import Path

import triggerlab

sys.path.insert(0, str(Path(__file__).parent / "extensions"))

project = "triggerlab"
release = triggerlab.__version__
copyright = "the triggerlab developers"

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
extensions += ["plain_markdown", "mathml", "from_code", "tutorial_output"]  # our own, in extensions/

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4
highlight_language = "text"
smartquotes = False  # they would turn the hyphens of --option into a dash

autodoc_typehints = "none"
autodoc_member_order = "bysource"
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"triggerlab {release}"
html_math_renderer = "mathml"
html_static_path = ["style"]
html_css_files = ["manual.css"]
html_copy_source = False
