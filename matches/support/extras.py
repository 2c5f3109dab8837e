"""Explains a missing optional library."""

import contextlib
from collections.abc import Iterator

import click


@contextlib.contextmanager
def needing(extra: str, feature: str) -> Iterator[None]:
    """Goes around the imports that only the extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise click.ClickException(
            f"{feature} needs {error.name}: in Barreleye's folder, use uv run --extra {extra}, "
            f"or run pip install '.[{extra}]'"
        ) from None
