"""The learners that the paper compares its own with.

They follow the published algorithms as we know them, and were not checked against their authors' programs. Here is each
one's constant, and the details that are our choice:

    UCT               c in c·sqrt(ln N / n). The whole path joins the tree, and it recommends the most played action.
    MCCFR             The uniform share at each state. It samples outcomes, centres returns on zero, and recommends the
                      likeliest action of the average policy.
    On-path flipping  k in the exploring share k·t^(−1/4). It has the same regret updates, and explores by uniform play.
    BPI-UCRL          c in the Kullback-Leibler radius c·ln((1 + n)/δ) / n, which is not the proven radius. An unseen
                      outcome is always possible, and an ending counts as a coin flip.
    MDP-GapE          The same c. UGapE runs at each first decision. It stops when the gaps there, weighted by
                      frequency, plus 1/sqrt(t), are under ε. That vouches for first actions only.
    UCB, LUCB         C of the tuned width. They are given the list of policies. Their proven width is LUCB1's.
    Random play       It has none, and recommends the leader.
"""
