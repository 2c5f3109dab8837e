"""Decides which files are one game.

Files are one game if they have the same starting board, senses, moves, ending and players, however and wherever they
were saved. A record may give the players other names than its match does. One without a history is matched by its
turns.

But seeded bots repeat themselves, so games that went the same way still count apart if:
- they have different numbers in a match, or belong to matches with other sides, seeds or clocks, or with other times in
  `results`;
- they are decision records of one colour with different times;
- they lie in one folder under the names that `match`, `rc-bot-match` or the bot gave them, such as 00001.json and
  00003.json.

So first the files of each kind are told apart by what that kind holds, and then each is paired with a game that has no
file of its kind yet.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

import chess

from matches.games.replay.fingerprints import STEP_BYTES, Fingerprint, Kind

Files = list[Fingerprint]  # of one game, in the order of their kinds
Key = Callable[[Fingerprint], Hashable]
Fits = Callable[[Fingerprint, Fingerprint], bool]  # of a file, and the first of a game


def _originals(files: Iterable[Fingerprint]) -> list[Fingerprint]:
    """Keeps the first of each set of equal files. Two that a writer named apart in one folder are not equal."""
    originals: dict[Hashable, Fingerprint] = {}
    named: Counter[Hashable] = Counter()
    for file in files:
        content, rank = (file.kind, file.course, file.players, file.place, file.mark), 0
        if file.has_given_name:
            rank = named[content, file.source.path.parent]
            named[content, file.source.path.parent] += 1
        originals.setdefault((content, rank), file)
    return list(originals.values())


def _pair(files: Sequence[Fingerprint], games: Iterable[Files], key: Key, fits: Fits) -> list[Fingerprint]:
    """Adds each file, all of one kind, to a game that has its key but no file of its kind. Returns the rest."""
    free: dict[Hashable, list[Files]] = defaultdict(list)
    for game in games if files else ():
        for each in {key(file) for file in game} - {key(file) for file in game if file.kind == files[0].kind}:
            free[each].append(game)
    rest = []
    for file in files:
        waiting = free[key(file)]
        if (place := next((place for place, game in enumerate(waiting) if fits(file, game[0])), None)) is None:
            rest.append(file)
        else:
            waiting.pop(place).append(file)
    return rest


def _may_be_renamed(one: Fingerprint, other: Fingerprint) -> bool:
    """Whether two files may name the same players differently. Only a record does, and it never swaps colours."""
    is_swapped = any(name == other.players[not color] for color, name in enumerate(one.players))
    is_twice = len(set(one.players)) == 1 or len(set(other.players)) == 1
    return bool(one.recording or other.recording) and (is_twice or not is_swapped)


def _share_a_name(one: Fingerprint, other: Fingerprint) -> bool:
    """Whether two files agree on the name of one colour, counting the names that the bots were told."""
    return _may_be_renamed(one, other) and any(
        one.every_name(color) & other.every_name(color) for color in chess.COLORS
    )


def _with_history(kind: Kind, files: Sequence[Fingerprint], games: list[Files]) -> Sequence[Fingerprint]:
    """Adds files with a history to their games, the surest matches first. Returns the files that fit no game."""
    if kind in (Kind.WITH_RESULT, Kind.WITHOUT_RESULT):
        return _pair(files, games, lambda file: (file.course, file.place), lambda *_: True)
    files = _pair(files, games, lambda file: (file.course, file.players), lambda *_: True)
    for fits in (_share_a_name, _may_be_renamed):
        files = _pair(files, games, lambda file: file.course, fits)
    return files


def _is_beginning(file: Fingerprint, game: Files) -> bool:
    """Whether a record without a history is that game's: a record copied during play, or one whose bot was stopped."""
    assert file.recording
    color, _, timings = file.recording
    hashes, whole = file.turn_hashes[color], game[0].turn_hashes[color]
    if hashes is None or whole is None or not whole.startswith(hashes):
        return False
    if own := next((each.recording for each in game if each.recording and each.recording.color == color), None):
        return bool(timings) and own.timings.startswith(timings)
    return len(whole) - len(hashes) <= STEP_BYTES


def games_among(files: Iterable[Fingerprint]) -> list[Files]:
    """Groups the files by game, and drops copies. The order depends on the games, and not on where they are kept."""
    originals = _originals(files)
    games: list[Files] = []
    for kind in Kind:
        alike = [file for file in originals if file.kind == kind]
        if kind != Kind.ONE_SIDED:
            games += [[file] for file in _with_history(kind, alike, games)]
            continue
        for file in sorted(alike, key=lambda file: -len(file.recording.timings if file.recording else b"")):
            if game := next((game for game in games if _is_beginning(file, game)), None):
                game.append(file)
            else:
                games.append([file])
    return sorted(games, key=lambda game: (game[0].course, game[0].players))
