"""A ladder on loopback, for trying a bot under the stock `rc-connect` before it meets the real server."""
