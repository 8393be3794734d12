"""How a learner could set the parameters of a grammar from the sentences that it hears."""
