"""Stockfish as a teacher: the score and best move of thousands of boards at a time."""

import re
import subprocess
import threading
from types import TracebackType
from typing import IO, Self, cast

import chess
import numpy as np

from tree_builder.kernels import kernel
from tree_builder.rules.bitboards import NO_SQUARE, bit
from tree_builder.rules.board import NO_PIECE, WHITE, piece_at
from tree_builder.rules.convert import pack_move
from tree_builder.rules.moves import MOVE

MATE_SCORE = 10_000
# From 16.1 on, each question prints `info string` lines at once, in the middle of the answer to an earlier one.
_ANSWER = re.compile(rb"score (cp|mate) (-?\d+).*\n(?:info string.*\n)*bestmove (\S+)")
_LETTERS = np.frombuffer(b"pnbrqkPNBRQK", np.uint8).reshape(2, 6)
_CASTLING_LETTERS = np.frombuffer(b"kqKQ", np.uint8)
_FEN_BYTES = 84


class TeacherError(RuntimeError):
    """Stockfish stopped answering."""


@kernel
def _write_fens(boards: np.ndarray, text: np.ndarray) -> None:
    """Writes a FEN into each row of `text`, which is full of spaces. python-chess takes longer than the search."""
    for index in range(len(boards)):
        board, row, end = boards[index], text[index], 0
        for place in range(64):
            square = place ^ 56
            piece = piece_at(board, square)
            if piece != NO_PIECE:
                row[end] = _LETTERS[1 if board.colors[WHITE] & bit(square) else 0, piece]
            elif square % 8 and row[end - 1] < ord("9"):
                end -= 1
                row[end] += 1
            else:
                row[end] = ord("1")
            end += 1
            if square % 8 == 7 and place < 63:
                row[end] = ord("/")
                end += 1
        row[end + 1] = ord("w") if board.turn == WHITE else ord("b")
        end += 3
        row[end] = ord("-")
        for right in (2, 3, 0, 1):
            if board.castling >> right & 1:
                row[end] = _CASTLING_LETTERS[right]
                end += 1
        row[end + 2] = ord("-")
        if board.en_passant != NO_SQUARE:
            row[end + 2] = ord("a") + board.en_passant % 8
            row[end + 3] = ord("1") + board.en_passant // 8


def fens(boards: np.ndarray) -> list[bytes]:
    text = np.full((len(boards), _FEN_BYTES), ord(" "), np.uint8)
    _write_fens(boards, text)
    return text.view(f"S{_FEN_BYTES}").ravel().tolist()


class Teacher:
    """A Stockfish process. Questions are sent without waiting for answers, so that it never idles."""

    def __init__(self, executable: str, depth: int) -> None:
        self._depth = depth
        self._process = subprocess.Popen([executable], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._input, self._output = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._process.kill()
        self._process.wait()

    def _send(self, questions: bytes) -> None:
        self._input.write(questions)
        self._input.flush()

    def label(self, boards: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Centipawns for the side to move, and its best move (the pass if it has none), for legal chess positions."""
        questions = b"".join(b"position fen %s\ngo depth %d\n" % (fen, self._depth) for fen in fens(boards))
        threading.Thread(target=self._send, args=(questions,), daemon=True).start()
        lines, waiting = [], len(boards)
        while waiting:
            lines.append(self._output.readline())
            if not lines[-1]:
                raise TeacherError(f"Stockfish ended with status {self._process.wait()}")
            waiting -= lines[-1].startswith(b"bestmove")

        scores, moves = [], []
        for unit, amount, move in _ANSWER.findall(b"".join(lines)):
            scores.append(int(amount) if unit == b"cp" else MATE_SCORE if int(amount) > 0 else -MATE_SCORE)
            moves.append(pack_move(None if move == b"(none)" else chess.Move.from_uci(move.decode())))
        if len(scores) != len(boards):
            raise TeacherError(f"Stockfish scored {len(scores)} of {len(boards)} positions")
        return np.clip(scores, -MATE_SCORE, MATE_SCORE).astype(np.int16), np.array(moves, MOVE)
