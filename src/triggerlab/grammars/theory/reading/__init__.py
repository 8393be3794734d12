"""The first step: from the text of a theory file to what it states."""
