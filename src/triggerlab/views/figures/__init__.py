"""Figures, one module an analysis. Only these modules import Matplotlib, and only `.plot()` imports them."""
