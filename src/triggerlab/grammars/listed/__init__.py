"""Spaces whose grammars are listed one by one."""
