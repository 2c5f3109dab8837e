"""What every part of `matches` shares: outputs, the identity of a run, progress, pages and safe text."""
