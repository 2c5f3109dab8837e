"""The causes of a loss, and the rules that choose one from the evidence.

The rules rest on the loser's belief after its sense on the deciding turn, recomputed with the settings that played. The
board was known if the true board had at least half of the weight. The danger is the weight of the boards on which the
move is about as bad, that is within half of its lasting fall, and is measured on 40 boards drawn by weight. The danger
was known if it was at least a half, or if the board was known.

The first cause that fits is given. A lasting fall under 0.06 is a slow decline, which goes straight to the last two.

    CLOCK               Its time ran out, whatever the position.
    FORFEIT             It resigned, or in a match it crashed, hung or made an illegal action.
    GAMBLE_SEEN         The danger was known; the move took nothing, and would have gained 0.1 had the opponent passed;
                        and the opponent sensed or took the piece within two turns.
    DROPPED             The danger was not known, and the belief lacked the true board.
    UNSEEN_CHECK        It was in check and stayed so, unless the danger was known and the attacker had just been sensed
                        or had just captured.
    INTO_CHECK          The same, but it was not in check before the move.
    UNSEEN_MATE         The danger was not known, and the move allowed a forced capture of the king.
    UNSEEN_MOVE         The danger was not known, and eight turns later its material balance was worse.
    OUTPLAYED           None of these, and the board was known.
    OUTPLAYED_IN_DOUBT  None of these, and it was not.

A decision record says more. The bot's own belief decides whether the board was known or dropped, if the record lists
the true board, lists every board held, or says that none was ever dropped. Its `unseen_worth` replaces the test by a
pass. A record without a history is a loss by the clock or by forfeit if it presumes one, and otherwise has no result.
One of version 1 is a loss by the clock if its last choice outlasted the clock.

An adjudicated game is lost on the board like any other. Only the match's folder tells that it was one: alone, its
history or record reads as a resignation.
"""

from enum import StrEnum

from matches.games.report.evidence import Evidence
from tree_builder.evaluation.values import MATERIAL_CEILING

KNOWN = 0.5  # a weight
LEAST_BLUNDER, LEAST_THREAT, LEAST_UNSEEN_WORTH = 0.06, 0.1, 0.02  # values
MATED = 0.5 - MATERIAL_CEILING / 2  # material alone gives no value this low


class Cause(StrEnum):
    CLOCK = "clock"
    FORFEIT = "forfeit"
    GAMBLE_SEEN = "a gamble that was seen"
    DROPPED = "true board dropped"
    UNSEEN_CHECK = "unseen check"
    INTO_CHECK = "moved into an unseen attack"
    UNSEEN_MATE = "unseen mating threat"
    UNSEEN_MOVE = "material lost to an unseen move"
    OUTPLAYED = "outplayed with the board known"
    OUTPLAYED_IN_DOUBT = "outplayed with the board in doubt"


def true_weight(evidence: Evidence) -> float:
    """The true board's weight: in the bot's own belief if its record tells, and otherwise in the recomputed one."""
    return evidence.truth if evidence.recorded_truth is None else evidence.recorded_truth


def _was_dropped(evidence: Evidence) -> bool:
    return not true_weight(evidence) and not (evidence.choice and evidence.choice.belief.complete)


def _was_gamble(evidence: Evidence) -> bool:
    """Whether the move paid only if it went unseen. A record says so; without one, the sign is that it threatened."""
    chosen = next(iter(evidence.choice.options), None) if evidence.choice else None
    if chosen and chosen.unseen_worth is not None:
        return chosen.unseen_worth >= LEAST_UNSEEN_WORTH
    return evidence.value_if_unanswered >= evidence.value_before + LEAST_THREAT


def cause_of(evidence: Evidence) -> Cause:
    """The cause of a loss on the board. The first rule that fits decides."""
    knew_board = true_weight(evidence) >= KNOWN
    knew_danger = knew_board or evidence.danger >= KNOWN
    outplayed = Cause.OUTPLAYED if knew_board else Cause.OUTPLAYED_IN_DOUBT
    if evidence.lasting_fall < LEAST_BLUNDER:
        return outplayed
    if knew_danger and evidence.move_found and _was_gamble(evidence):
        return Cause.GAMBLE_SEEN
    if not knew_danger and _was_dropped(evidence):
        return Cause.DROPPED
    if evidence.left_in_check and not (knew_danger and evidence.attacker_shown):
        return Cause.UNSEEN_CHECK if evidence.was_in_check else Cause.INTO_CHECK
    if knew_danger:
        return outplayed
    if evidence.value_after < MATED:
        return Cause.UNSEEN_MATE
    return Cause.UNSEEN_MOVE if evidence.material_lost else outplayed
