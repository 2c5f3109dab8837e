"""Asks Barreleye what it would do in a recorded game, or on a board that is known."""
