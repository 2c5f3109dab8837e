"""Turns a recorded game into one page that shows what each side could know."""
