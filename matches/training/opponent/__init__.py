"""Fits an opponent model to recorded games, and tests it on games that were held out."""
