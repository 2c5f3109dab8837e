"""A ladder on loopback, for trying a bot under the stock `rc-connect` before it meets the real server.

The protocol follows the source of `rc-connect` in reconchess 1.6.9, and has not been compared with the public server.
These things may differ there:
- A request for the game's status is held until the opponent has moved. A server that answers at once costs the client
  up to 0.5 s on every turn.
- The flag falls when the clock reaches zero, before the increment is added.
- The bot is loaded once before the client starts, so its compile cache is warm.
- A game's process that hangs is killed once the game is lost. On a real ladder it would hold one of the client's places
  until a restart.
"""
