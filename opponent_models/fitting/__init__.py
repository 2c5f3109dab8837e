"""Learning an opponent model from finished games."""
