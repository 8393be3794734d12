"""The kinds of space. `capabilities.py` says what each can do."""
