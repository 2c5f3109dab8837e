"""What Barreleye would choose on a side's turns. It is given that side's observations, and nothing else of the game."""

from collections.abc import Container, Iterator
from typing import NamedTuple

import click
from pydantic import BaseModel

from bot.book.file import load_book
from bot.budget import Budget
from bot.chooser import Chooser
from bot.decision import OPTIONS_LISTED, OUTCOMES_LISTED, Decision
from bot.policy import Explanation
from bot.records import DIGITS, BeliefRecord, OptionRecord, describe_choice
from bot.settings import Settings, SettingsError, game_seed
from bot.toolkit.ranking import BOARDS_FOR_REPLIES, ranked_moves
from matches.games.analysis.equivalents import place_of_move, place_of_sense
from matches.games.replay.following import moments, without_fallback
from matches.games.replay.one_side import SeenTurn, Side
from tree_builder.belief.candidates import Candidates, most_likely
from tree_builder.rules.move_lists import MAX_MOVES


class Reply(BaseModel):
    action: str
    chance: float


class AdvisedOption(OptionRecord):
    replies: list[Reply] | None = None  # of a move


class AdvisedChoice(BaseModel):
    """A choice as a decision record holds it, but without the times, so that the same question gets the same one."""

    belief: BeliefRecord
    options: list[AdvisedOption]
    stop: str
    rollouts: float
    looks: dict[str, float] | None
    explanation: Explanation | None
    played_as: str | None = None  # the option that was played, or that comes to the same


class Advice(NamedTuple):
    turn: SeenTurn
    sense: AdvisedChoice
    move: AdvisedChoice  # after the sense that was really made
    likely: Candidates  # the boards on which the moves' replies were worked out


def on_a_budget(settings: Settings, rollouts: int, seed: int | None = None) -> Settings:
    """Settings under which advice repeats. Without `seed` it is the bot's own.

    With neither there is no game to repeat, and the noise that varies the bot's openings would only blur the advice.
    """
    try:
        seed = game_seed(settings) if seed is None else seed
    except SettingsError as error:
        raise click.ClickException(str(error)) from None
    chance = {"seed": 0, "whim": 0.0} if seed is None else {"seed": seed}
    return settings.model_copy(update={"rollouts_per_turn": rollouts, **chance})


def _described(chooser: Chooser, decision: Decision, turn: SeenTurn, is_sense: bool) -> AdvisedChoice:
    """Describes a decision by its best few options, and the one that was played."""
    place = (place_of_sense if is_sense else place_of_move)(turn, decision, chooser.parts.belief.candidates)
    options = decision.options[:OPTIONS_LISTED]
    if place is not None and place >= len(options):
        options, place = [*options, decision.options[place]], len(options)
    decision = decision._replace(options=options)
    record = describe_choice(chooser.parts.belief, decision, is_sense, 0, 0)
    choice = AdvisedChoice.model_validate(record.model_dump())
    choice.played_as = None if place is None else choice.options[place].action
    if not is_sense:
        for option, move in zip(choice.options, ranked_moves(decision, chooser.driver), strict=True):
            option.unseen = None if move.unseen is None else round(move.unseen, DIGITS)
            option.replies = [
                Reply(action=str(reply or "pass"), chance=round(chance, DIGITS)) for reply, chance in move.replies
            ]
    return choice


def advice_for(
    side: Side, settings: Settings, wanted: Container[int], outcomes: int = OUTCOMES_LISTED
) -> Iterator[Advice | None]:
    """One for each turn: None unless its number, from 1, is wanted. The settings need a work budget and a seed.

    A policy lists up to so many `outcomes` of each sense.
    """
    book = load_book(settings.book).states if settings.book else {}
    whole = Budget(settings.work_budget or 0)
    with without_fallback(settings) as strict:
        chooser = Chooser(strict, side.start, side.color, settings.seed, book)
        chooser.parts.planner.listed, chooser.parts.planner.explained = MAX_MOVES, outcomes
        for turn, sensed, _ in moments(side, chooser.driver):
            if chooser.driver.turns + 1 not in wanted:
                if sensed:
                    yield None
            elif not sensed:
                decision = chooser.sense(whole, chooser.from_book())
                sense, rest = _described(chooser, decision, turn, True), whole.less(decision.spent)
            else:
                move = _described(chooser, chooser.move(rest, chooser.from_book()), turn, False)
                yield Advice(turn, sense, move, most_likely(chooser.parts.belief.candidates, BOARDS_FOR_REPLIES))
