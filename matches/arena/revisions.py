"""Exports Barreleye as it was at a git revision, to the user's cache folder."""

import contextlib
import io
import subprocess
import tempfile
import zipfile
from pathlib import Path

import platformdirs

from matches.arena.hosts import SideError
from matches.support.identity import PROJECT_ROOT


def _git(*arguments: str) -> bytes:
    """Runs in Barreleye's own clone or, when it was installed from a wheel, in the current folder."""
    clone = PROJECT_ROOT if (PROJECT_ROOT / ".git").exists() else Path.cwd()
    try:
        return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=True).stdout
    except FileNotFoundError:
        raise SideError("barreleye@REVISION needs git, which is not on PATH") from None
    except subprocess.CalledProcessError as error:
        reason = error.stderr.decode(errors="replace").strip()
        raise SideError(f"git cannot read {arguments[-1].removesuffix('^{commit}')!r} in {clone}: {reason}") from None


def export_revision(revision: str) -> Path:
    """A folder in the user's cache that holds the revision's files."""
    commit = _git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
    folder = platformdirs.user_cache_path() / "barreleye" / "revisions" / commit
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            zipfile.ZipFile(io.BytesIO(_git("archive", "--format=zip", commit))).extractall(Path(scratch, commit))
            with contextlib.suppress(OSError):  # Another match has just exported it.
                Path(scratch, commit).rename(folder)
    return folder
