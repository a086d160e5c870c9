"""Which method works on a goal, and for how long.

Effort is counted in work, never read from a clock, and only refutations and first finds run on
several threads. So the witness depends on neither the machine nor the number of workers.
"""

from __future__ import annotations

from dims.bitsets import sizes
from dims.structure import local_search
from dims.structure.goal import Goal
from dims.structure.rarities import Rarities
from dims.structure.table import Table
from dims.structure.tree_search import TreeSearch

FIRST_EFFORT = 1_000_000
GROWTH = 4
GREEDY_EFFORT = 50_000_000
ILP_FROM, ILP_PER_LITERAL = 20_000_000, 500  # CP-SAT takes about this long to start
ILP_SHARE = 8  # its work, in efforts, while its bounds are the best; the inverse when not
PATIENCE, PATIENCE_WITH_RIVAL = 64, 8  # a search that should end within so many efforts is run


def minimise(goal: Goal) -> None:
    """Work until the goal is reached. Method "greedy" gives up sooner."""
    if goal.reached:
        return
    goal.offer([])
    packing = goal.known.packing_bound()
    # A linear relaxation is rarely much more than twice as strong as a packing.
    ilp_leads = 2 * packing > goal.lower
    goal.at_least(packing)
    if not goal.reached:
        _start_greedily(goal)
    if goal.reached:
        return
    local_search.load(goal)
    if goal.budget.method == "greedy":
        local_search.improve(goal, GREEDY_EFFORT)
    elif goal.budget.method == "ilp":
        from dims.ilp.separating import tighten

        local_search.improve(goal, ILP_FROM)
        tighten(goal, workers=goal.budget.workers)
    else:
        _take_turns(goal, ilp_leads)


def _start_greedily(goal: Goal) -> None:
    if isinstance(table := goal.pairs, Table):
        rarities = Rarities(table)
        goal.at_least(rarities.bound())
        if not goal.reached:
            goal.accept(table.irredundant(table.greedy()))
        if not goal.reached and rarities.are_few:
            goal.soft = rarities.by_row
            goal.known.add(rarities.shared(), goal.budget.check)
    else:
        local_search.complete(goal, [])
        goal.at_least(goal.known.packing_bound())


def _take_turns(goal: Goal, ilp_leads: bool) -> None:
    """Give each method a turn, with an effort that grows, until one of them settles the goal."""
    search, effort = TreeSearch(goal, priced=ilp_leads), FIRST_EFFORT
    use_ilp, unsearched = goal.budget.method == "auto", goal.lower
    while not goal.reached and search.decide(goal.wanted, effort):
        pass
    while not goal.reached:
        local_search.improve(goal, 2 * effort if ilp_leads else effort / 8)
        patience = PATIENCE_WITH_RIVAL if use_ilp and ilp_leads else PATIENCE
        _search_turn(goal, search, effort, patience * effort)
        share = effort * ILP_SHARE if ilp_leads else effort / ILP_SHARE
        start_up = ILP_FROM + ILP_PER_LITERAL * int(sizes(goal.known.sets).sum())
        if use_ilp and share >= 4 * start_up and not goal.reached:
            from dims.ilp.separating import tighten

            by_search = goal.lower
            ilp_leads = tighten(goal, share) >= by_search or (ilp_leads and by_search == unsearched)
        effort *= GROWTH


def _search_turn(goal: Goal, search: TreeSearch, effort: float, patience: float) -> None:
    """Settle the goal if that looks affordable, and otherwise raise the lower bound a little."""
    if not goal.reached:
        search.use_symmetry(goal.wanted, patience)
    while not goal.reached and search.cost(goal.wanted, patience) <= patience:
        if not _decide(goal, search, goal.wanted, patience):
            return
    while not goal.reached and (cost := search.cost(goal.lower, effort)) <= effort:
        if not _decide(goal, search, goal.lower, effort):
            return
        effort -= cost + FIRST_EFFORT


def _decide(goal: Goal, search: TreeSearch, size: int, work: float) -> bool:
    """Whether `size` was decided before too much work went on answers that missed new pairs."""
    deadline = goal.pairs.work + work
    while goal.lower <= size < len(goal.best):
        if goal.pairs.work > deadline or not search.decide(size):
            return False
    return True
