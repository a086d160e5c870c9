"""64 seeds, 100 experts, 500 rounds: `learners.play` beside a NumPy loop over seeds and rounds.

Each seed has its own costs, made beforehand. The loop finds only the final regret, and `play` also
checks every move and records the regret after each round. Times are the best of several.
"""

import math
import time

import numpy as np

import learners

SEEDS, EXPERTS, ROUNDS, REPEATS = 64, 100, 500, 7


def hedge_loop(costs):
    eta, regrets = math.sqrt(8 * math.log(EXPERTS) / ROUNDS), []
    for sequence in costs:
        totals, loss = np.zeros(EXPERTS), 0.0
        for cost in sequence:
            weights = np.exp(-eta * (totals - totals.min()))
            loss += weights @ cost / weights.sum()
            totals += cost
        regrets.append(loss - totals.min())
    return np.array(regrets)


def ftpl_loop(costs):
    scale, regrets = math.sqrt(ROUNDS / (1 + math.log(EXPERTS))), []
    for seed, sequence in enumerate(costs):
        rng, totals, loss = np.random.default_rng(seed), np.zeros(EXPERTS), 0.0
        for cost in sequence:
            loss += cost[np.argmin(totals - rng.exponential(scale, EXPERTS))]
            totals += cost
        regrets.append(loss - totals.min())
    return np.array(regrets)


def together(learner, costs):
    adversary = learners.FixedSequence(y=costs)
    return learners.play(learner(learners.Experts(EXPERTS)), adversary, ROUNDS, runs=SEEDS).regret


def timed(function, *arguments):
    started = time.process_time()
    regrets = function(*arguments)
    return time.process_time() - started, regrets.mean()


def main():
    by_round = np.random.default_rng(0).random((ROUNDS, SEEDS, EXPERTS))
    by_seed = np.ascontiguousarray(by_round.swapaxes(0, 1))
    for learner, loop in ((learners.Hedge, hedge_loop), (learners.FTPL, ftpl_loop)):
        pairs = [(timed(loop, by_seed), timed(together, learner, by_round)) for _ in range(REPEATS)]
        (slow, theirs), (fast, ours) = map(min, zip(*pairs, strict=True))
        print(
            f"{learner.__name__:6} loop {slow:.3f} s (regret {theirs:.2f}), "
            f"play {fast:.3f} s (regret {ours:.2f}): {slow / fast:.1f}x"
        )


if __name__ == "__main__":
    main()
