"""Turns a belief into a decision. `planner.py` assembles a turn; depth, effort, risk and rewards have a file each."""
