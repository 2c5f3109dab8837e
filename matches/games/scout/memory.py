"""What the bot has learned of a player by itself."""

from typing import Any

import click
import numpy as np

from bot.rivals import RivalError, RivalFile
from bot.settings import Settings
from opponent_models.fitting.rival import SHARES


def learned_of(name: str | None, settings: Settings) -> dict[str, Any] | None:
    """Sums up the bot's file on that rival. It is None unless the settings have a `rivals_dir` that holds one."""
    try:
        memory = RivalFile(settings.rivals_dir, name, settings).read() if settings.rivals_dir and name else None
    except RivalError as error:
        raise click.ClickException(str(error)) from None
    if not (memory and len(memory.games)):
        return None
    rival = memory.rival
    parts = {
        kind: {
            "share": round(share, 3),
            "bits_saved": round(float(np.interp(share, SHARES, saved) / max(tested, 1)), 3),
        }
        for kind, share, saved, tested in zip(
            ("moves", "senses"), rival.shares.tolist(), rival.saved, rival.tested, strict=True
        )
    }
    return {"games": len(memory.games), "type": int(rival.types.argmax()) + 1, **parts}
