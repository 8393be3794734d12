"""From dependency trees, in treebanks and transcripts, to the forms of a space."""
