import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from matches.cli import main
from tree_builder.version import VERSION

PROJECT = Path(__file__).parents[1]
LAYERS = ["tree_builder", "opponent_models", "bot", "matches"]
PARTS_MAY_IMPORT = {
    "support": [],
    "sparring": ["support"],
    "arena": ["support"],
    "games": ["support", "arena"],
    # A stand-in is fitted on what it would have known.
    "training": ["support", "sparring", "arena", "games"],
    # Two of the benchmarks measure the tuner.
    "experiments": ["support", "arena", "training.tuning"],
    "commands": ["support", "arena", "games", "training", "experiments"],
}


def imports_of(path):
    """Those inside functions too. `from a import b` gives `a.b`."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (prefix + name.name for name in node.names)


def imports(folder):
    return [name for path in (PROJECT / folder).rglob("*.py") for name in imports_of(path)]


@pytest.mark.parametrize("depth", [3, 4], ids=["folders", "modules"])
def test_the_offline_tools_import_in_no_circle(depth):
    order = graphlib.TopologicalSorter()
    for path in (PROJECT / "matches").rglob("*.py"):
        part = path.relative_to(PROJECT).with_suffix("").parts[:depth]
        order.add(part, *{tuple(name.split(".")[:depth]) for name in imports_of(path)} - {part})
    assert ("matches", "arena", "workers", "jobs")[:depth] in list(order.static_order())


def test_every_part_of_matches_has_a_place_in_the_order():
    assert {path.parent.name for path in PROJECT.glob("matches/*/__init__.py")} == set(PARTS_MAY_IMPORT)


@pytest.mark.parametrize("part", PARTS_MAY_IMPORT)
def test_a_part_of_matches_imports_only_what_it_may(part):
    allowed = tuple(f"matches.{other}." for other in [part, *PARTS_MAY_IMPORT[part]])
    ours = [name for name in imports(f"matches/{part}") if name.startswith("matches.")]
    assert [name for name in ours if not name.startswith(allowed)] == []


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_a_package_imports_only_those_before_it(layer):
    assert not {module.split(".")[0] for module in imports(layer)} & set(LAYERS[LAYERS.index(layer) + 1 :])


@pytest.mark.parametrize("folder", ["bot/learners", "tree_builder/mdp"])
def test_learners_know_no_chess(folder):
    chess_modules = (
        "chess",
        "reconchess",
        *(f"tree_builder.{part}" for part in ("rules", "belief", "evaluation", "turns")),
    )
    assert not [module for module in imports(folder) if module.startswith(chess_modules)]


def test_playing_a_game_imports_no_offline_tool_or_library():
    script = (
        "import sys, reconchess, bot, bot.settings\n"
        "sides = [bot.Barreleye(bot.settings.Settings(rollouts_per_turn=20, fallback=False)) for _ in range(2)]\n"
        "reconchess.play_local_game(*sides, reconchess.LocalGame(full_turn_limit=3))\n"
        "print(*sys.modules)"
    )
    played = subprocess.run([sys.executable, "-c", script], cwd=PROJECT, capture_output=True, text=True, check=True)
    offline = {"matches", "matplotlib", "pyspiel", "chess.engine", "jinja2", "scipy.optimize", "sklearn"}
    assert not offline & set(played.stdout.split())


@pytest.mark.parametrize("command", main.list_commands(None))
def test_every_command_has_help(command):
    result = CliRunner().invoke(main, [command, "--help"])
    assert result.exit_code == 0
    assert main.get_command(None, command).help.splitlines()[0][:30] in result.stdout


def test_the_command_shows_its_version():
    assert CliRunner().invoke(main, ["--version"], prog_name="barreleye").stdout == f"barreleye, version {VERSION}\n"
