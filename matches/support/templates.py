"""Fills in the Jinja templates from which pages are made."""

from pathlib import Path

import jinja2

from matches.support.text import printable


def render(template: Path, **values: object) -> str:
    """Every value is made printable and is escaped, unless the template marks it `safe`."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(template.parent),
        autoescape=True,
        finalize=lambda value: value if hasattr(value, "__html__") else printable(value),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(template.name).render(values)
