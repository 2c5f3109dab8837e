"""Opponents to practise against.

oracle, raider and skulker are cheap, with no tree, no learner and no fitted weights. They keep at most 10,000 boards.
Their search is one or two plies and the captures that follow, over up to 24 boards. Work is counted and all chance
comes from Python's `random`, so a seeded game repeats. The exception is a short clock: each step stops at 4% of the
time left, and under two seconds the search is cut to captures.
"""
