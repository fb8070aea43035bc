"""Word's formulas as LaTeX."""
