"""Reads recorded games and follows them with the belief."""
