"""Learns an opening book against one opponent, and checks what it is worth."""
