"""Trees and derivations: as text, and with arrows as LaTeX and as a figure, both from one `layout`."""
