"""A user's text in LaTeX, where it stays text."""

import re

from triggerlab.support.errors import one_line

_MATHEMATICS = {
    **{"α": "alpha", "β": "beta", "γ": "gamma", "μ": "mu", "σ": "sigma", "φ": "varphi", "χ": "chi", "ω": "omega"},
    **{"◇": "diamond", "→": "rightarrow", "≫": "gg", "≈": "approx", "≤": "leq", "≥": "geq", "∞": "infty"},
    **{"∅": "emptyset", "≻": "succ", "⟨": "langle", "⟩": "rangle"},
}
_ESCAPES = str.maketrans(
    {
        **{special: "\\" + special for special in "&%$#_{}"},
        **{"^": r"\^{}", "~": r"\textasciitilde{}", "\\": r"\textbackslash{}"},
        **{"<": r"\ensuremath{<}", ">": r"\ensuremath{>}", "−": r"\ensuremath{-}", "′": r"\ensuremath{'}"},
        **{symbol: rf"\ensuremath{{\{name}}}" for symbol, name in _MATHEMATICS.items()},
        # These would be read as options of the line break before them.
        **{"[": "{[}", "]": "{]}", "*": "{*}"},
        # These would turn into other characters.
        **{"|": r"\textbar{}", "'": r"\textquotesingle{}", "`": r"\textasciigrave{}", '"': r"\texttt{\char34}"},
    }
)
_DASH_LIGATURE = re.compile(r"-(?=-)")
_BEYOND_PDFLATEX = re.compile(r"[^\0-\x7f¡-©¬-º¼-ÏÑ-Ýß-ïñ-ýÿ‘’“”–—…]")
_UNICODE_ADVICE = "% Some characters here may need XeLaTeX or LuaLaTeX, and a font that has them."


def latex_text(text: str) -> str:
    return _DASH_LIGATURE.sub(r"-\\/", one_line(text).translate(_ESCAPES))


def with_font_advice(source: str) -> str:
    printed = (line for line in source.split("\n") if not line.startswith("%"))
    return f"{_UNICODE_ADVICE}\n{source}" if any(map(_BEYOND_PDFLATEX.search, printed)) else source
