"""Measurements of speed and quality, each beside a yardstick from the same run."""
