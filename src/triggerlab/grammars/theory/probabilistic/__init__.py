"""Drawing and scoring the sentences of a probabilistic theory, without listing any."""
