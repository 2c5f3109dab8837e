"""Makes training positions with Stockfish and fits the evaluation network to them.

1. Games are played by the shipped network at depth 2, with 1% to 20% of the moves replaced by a random move or a pass.
   A walk of ten unsearched moves branches off at every ply. So the boards are lopsided and full of loose pieces, as
   those of a belief and of a search are.
2. Positions come in families: up to four quiet ones, each a move away from one such board. Siblings share most of the
   work of scoring and fitting.
3. The fit minimises the squared error of sigmoid(centipawns / 240) with Adam, and holds out the last 1% of the
   families. It is a kernel of our own, since on one core it learns from 360,000 positions a second, and the same
   network in PyTorch 2.16 from 18,000.
4. With --value, a residual is fitted to labelled positions. A label is the expected loss of a planner's reply, averaged
   over the mover's moves. The residual counts three times, since a weakness lasts. It is added to the output weights,
   so every node of a search sees it at no cost.
5. The calibration is a rising cubic from the log-odds of the bot's value to those of winning. It shapes the values that
   the bot reports, and no choice.

Neighbouring samples are alike, so the interval of a gain takes up to 40 runs of them as its units.

The shipped chess is from `train --depth 0 --positions 120000000 --epochs 6` with Stockfish 15.1. The shipped residual
is from one round of `train --value`, and the shipped calibration from `--labels 0 --games 1000 --seed 1230` after it.

Every file is an `.npz` archive of up to 64 MB unpacked, has a `version`, and appears whole:

    shard-00000.npz   100,000 scored positions, as shard_file.py lays them out.
    network.npz       As tree_builder/evaluation/weights.py lays it out. Its `calibration` is the constant, linear and
                      cubic terms, in thousandths.
    labels-00000.npz  For 1,000 positions: the hidden `units`, the mover's first; `scores`; and `labels`, in
                      ten-thousandths. `maker` is a digest of what made them.
    games-00000.npz   For each move of one game: `values`, in ten-thousandths, and the half `points` that its side
                      scored. It has a `maker` too.
"""
