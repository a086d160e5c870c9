"""The command `shatterkit play`."""

import _thread
import inspect
import re
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import dims
import learners
from dims.cli.common import (
    Alpha,
    Json,
    Seed,
    Source,
    Status,
    TimeLimit,
    bundled,
    notify,
    print_json,
    report,
    require_writable,
    wants_progress,
)
from dims.cli.name_lists import named
from dims.errors import InputError, TooLargeError
from dims.exact import as_fraction
from dims.io.output import write_atomically
from dims.run import Budget

app = typer.Typer()

LEARNERS = {
    "halving": "Halving",
    "soa": "SOA",
    "fat-soa": "FatSOA",
    "littlestone-experts": "LittlestoneExperts",
    "hedge": "Hedge",
    "rwm": "RandomizedWeightedMajority",
    "ftl": "FollowTheLeader",
    "ftpl": "FTPL",
    "linear-ftpl": "LinearFTPL",
    "hallucinated-ftpl": "HallucinatedFTPL",
    "generalized-ftpl": "GeneralizedFTPL",
    "hedge-on-cover": "HedgeOnCover",
    "gaussian-ftpl": "GaussianFTPL",
    "poisson-ftpl": "PoissonFTPL",
    "relaxation": "Relaxation",
    "convex-relaxation": "ConvexRelaxation",
    "block-scanner": "BlockScanner",
}
ADVERSARIES = {
    "iid": "IID",
    "sequence": "FixedSequence",
    "tree": "TreeAdversary",
    "repeated-tree": "RepeatedTree",
    "threshold": "ThresholdAdversary",
    "blocks": "Blocks",
    "best-response": "BestResponse",
    "hazan-koren": "HazanKorenAdversary",
}
ORACLES: dict[str, Callable[..., Any]] = {
    "thresholds": lambda n, **loss: learners.Thresholds(n, **loss),
    "intervals": lambda n, **loss: learners.Intervals(n, **loss),
    "experts": lambda n: learners.Experts(n),
    "grid": lambda n: learners.ShortestPaths.grid(n),
    "hazan_koren": lambda n: learners.HazanKoren(n),
    "smoothed_hazan_koren": lambda n: learners.HazanKoren(n, smoothed=True),
}


def _option(description: str, metavar: str | None = None, *flags: str) -> Any:
    return typer.Option(*flags, help=description, metavar=metavar)


@app.command()
@bundled
def play(
    source: Source,
    learner: Annotated[str, _option(", ".join(LEARNERS), "L")],
    adversary: Annotated[str, _option(", ".join(ADVERSARIES), "A")],
    rounds: Annotated[int, _option("The length of a game.", "T")],
    runs: Annotated[int, _option("Independent games.", "N", "--runs", "--seeds")] = 32,
    seed: Seed = 0,
    sigma: Annotated[str | None, _option("The smoothness, such as 1/8.", "S")] = None,
    alpha: Alpha = None,
    noise: Annotated[str | None, _option("The chance that iid flips a label.", "P")] = None,
    realisable: Annotated[
        bool, _option("best-response follows a hypothesis.", None, "--realisable")
    ] = False,
    probes: Annotated[int | None, _option("What block-scanner lists.", "Q")] = None,
    columns: Annotated[str | None, _option("The d-structure of generalized-ftpl.", "A,B")] = None,
    draw_once: Annotated[bool, _option("Keep the first noise.", None, "--draw-once")] = False,
    loss: Annotated[Literal["absolute", "squared"] | None, _option("Default: absolute.")] = None,
    entries: Annotated[
        Literal["losses", "payoffs"] | None, _option("Read CLASS as a game that holds these.")
    ] = None,
    oracle: Annotated[
        bool, _option(f"CLASS is NAME:n=N, unlisted: {', '.join(ORACLES)}.", None, "--oracle")
    ] = False,
    sequence: Annotated[Path | None, _option("A CSV file of moves.", "FILE")] = None,
    csv: Annotated[Path | None, _option("Write every round of every run.", "OUT")] = None,
    draw: Annotated[Path | None, _option("Plot the game: .svg, .png or .pdf.", "OUT")] = None,
    time_limit: TimeLimit = None,
    as_json: Json = False,
) -> None:
    """Play a learner against an adversary, and show the mean regret beside its bound."""
    require_writable(csv, draw, inputs=[source.name, *([sequence] if sequence else [])])
    if draw:
        from dims.draw import style

        style.format_of(draw)
    make_learner = _named(learner, LEARNERS, "learner")
    make_adversary = _named(adversary, ADVERSARIES, "adversary")
    budget, clock = _Progress(progress=wants_progress()), Budget(time_limit=time_limit)
    problem = _problem(source, oracle, entries, loss)
    numbers = {"sigma": sigma, "alpha": alpha, "noise": noise}
    options: dict[str, Any] = {k: as_fraction(v, k) for k, v in numbers.items() if v is not None}
    flags = {
        "probes": probes,
        "realisable": realisable or None,
        "redraw": False if draw_once else None,
    }
    options |= {name: value for name, value in flags.items() if value is not None}
    if columns is not None:
        H = getattr(problem, "hypothesis_class", None)
        if H is None:
            raise InputError(
                "--columns names the columns of a table, and does not go with --oracle"
            )
        options["structure"] = H.point_indices(named(columns, H.points, "column"))
    if sequence:
        from learners.sequence_files import read_moves

        options |= read_moves(sequence, problem)
    ours, theirs = _shared_out(options, {learner: make_learner, adversary: make_adversary})
    status = Status.ANSWERED
    try:
        with budget.limited_to(clock.remaining):
            player = make_learner(problem, **ours)
            if adversary == "best-response" and player.needs_realisable:
                theirs["realisable"] = True
            transcript = learners.play(
                player,
                make_adversary(**theirs),
                rounds,
                runs=runs,
                seed=seed,
                on_round=budget.reach,
            )
    except KeyboardInterrupt as stop:
        status = Status.BOUNDS_ONLY if budget.expired else Status.INTERRUPTED
        cause = "the time limit" if budget.expired else "an interrupt"
        played = getattr(stop, "result", None)
        if not isinstance(played, learners.Transcript):
            notify(f"stopped by {cause}, before the end of the first round")
            if as_json:
                print_json({"rounds": 0, "stopped_by": cause})
            raise typer.Exit(status) from None
        transcript = played.finished(cause)
    report(transcript, as_json, getattr(problem, "hypothesis_class", None))
    if csv:
        write_atomically(csv, transcript.to_csv())
    if draw:
        style.save_figure(transcript.plot(), draw)
    raise typer.Exit(Status.VIOLATED if transcript.verdict() == "violated" else status)


class _Progress(Budget):
    played, expired = 0, False

    def status(self) -> str:
        return f"round {self.played:,}"

    def reach(self, played: int) -> None:
        self.played = played
        if self.expired:  # the compiler can swallow an interrupt
            raise KeyboardInterrupt
        self.check()

    @contextmanager
    def limited_to(self, seconds: float) -> Iterator[None]:
        """The time limit acts as Ctrl-C, which also reaches the searches inside the players."""
        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self._expire)
        # A background job ignores Ctrl-C, and would ignore the timer with it.
        handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            timer.start()
            yield
        finally:
            timer.cancel()
            signal.signal(signal.SIGINT, handler)
            self.close()

    def _expire(self) -> None:
        self.expired = True
        _thread.interrupt_main()


def _named(name: str, known: dict[str, str], kind: str) -> Any:
    if (key := name.lower().replace("_", "-")) not in known:
        raise InputError(f"there is no {kind} {name!r}; choose from {', '.join(known)}")
    return getattr(learners, known[key])


_FLAGS = {"redraw": "draw-once", "x": "sequence", "y": "sequence", "structure": "columns"}


def _shared_out(options: dict[str, Any], players: dict[str, Any]) -> list[dict[str, Any]]:
    """Give each player the options that it takes; refuse any that is missing or left over."""
    shares = []
    for player, make in players.items():
        taken = inspect.signature(make).parameters
        for name, parameter in taken.items():
            if parameter.default is parameter.empty and name not in (*options, "problem"):
                raise InputError(f"{player} needs --{_FLAGS.get(name, name)}")
        shares.append({name: value for name, value in options.items() if name in taken})
    for name in options:
        if not any(name in share for share in shares):
            raise InputError(f"neither {' nor '.join(players)} takes --{_FLAGS.get(name, name)}")
    return shares


def _problem(source: Source, unlisted: bool, entries: Any, loss: str | None) -> Any:
    chosen = {"loss": getattr(learners, loss.upper())} if loss else {}
    if not unlisted:
        try:
            H = source.load()
        except TooLargeError as error:
            hint = "; --oracle does not list the class" * (source.name.split(":")[0] in ORACLES)
            raise TooLargeError(f"{error}{hint}") from None
        return learners.Table(dims.Game(H, entries=entries) if entries else H, **chosen)
    match = re.fullmatch(r"(\w+):n=(?:(\d{1,4000})|2\^(\d{1,5}))", source.name.replace("-", "_"))
    if not match or match[1] not in ORACLES:
        raise InputError(
            f"with --oracle, CLASS is one of {', '.join(ORACLES)}, and then :n=1000 or :n=2^100"
        )
    if source != Source(name=source.name) or entries:
        raise InputError("the options for reading a table do not go with --oracle")
    if loss and match[1] not in ("thresholds", "intervals"):
        raise InputError(f"{match[1]} has its own losses, and takes no --loss")
    return ORACLES[match[1]](int(match[2]) if match[2] else 2 ** int(match[3]), **chosen)
