"""The second step: from the rules of a theory to its forms and their derivations."""
