"""Sums up one player's habits from its recorded games."""
