"""Turns games into a better bot: a network, an opponent model, an opening book or tuned parameters."""
