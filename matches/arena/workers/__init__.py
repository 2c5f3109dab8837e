"""Runs games and other jobs in local processes, or on the workers of a Dask scheduler."""
