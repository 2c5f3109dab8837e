"""Makes training positions with Stockfish and fits the evaluation network to them."""
