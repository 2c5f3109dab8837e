"""Barreleye's version, which pyproject.toml reads too. It lies in the lowest package, which is quick to import.

A run's identity leaves this file out, so nothing that shapes play may go here.
"""

VERSION = "0.3.0"
