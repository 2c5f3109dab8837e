"""The settings that BARRELEYE_CONFIG names, for a command, and settings as the text of a file."""

from typing import Any

import click
import tomli_w

from bot.settings import Settings, SettingsError, load_settings


def user_settings() -> Settings:
    try:
        return load_settings()
    except SettingsError as error:
        raise click.ClickException(str(error)) from None


def as_toml(values: dict[str, Any]) -> str:
    """Writes settings as TOML. A value of None is left unset."""
    return tomli_w.dumps({key: value for key, value in values.items() if value is not None})
