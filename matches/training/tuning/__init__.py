"""Measures what each parameter of the bot is worth, and searches for better values, in short games."""
