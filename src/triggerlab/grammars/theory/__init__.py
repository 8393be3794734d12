"""Spaces written as parameters and rules, in a `.theory` file. Start with `written`, and then `chart`."""
