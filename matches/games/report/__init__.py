"""Finds why each game of a match, or of a folder of records, was lost."""
