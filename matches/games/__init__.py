"""Reads recorded games and explains them: replay, analysis, review, report and scouting."""
