"""The Train screen's lines of text: status, knobs, stopping rules and the latest steps."""

from collections.abc import Iterator, Mapping, Sequence

from tuilab.charts.gauges import Gauge
from tuilab.engine.errors import counted
from tuilab.engine.text import brief, number, padded, shown
from tuilab.lab.findings import Findings
from tuilab.lab.knobs import Knob
from tuilab.lab.playback import Playback
from tuilab.lab.sheet import Pieces

BAR_CELLS = 10
FEED_WIDTHS = (11, 10, 20, 12)


def bar(share: float, cells: int = BAR_CELLS) -> str:
    return ("█" * int(cells * min(share, 1))).ljust(cells, "░")


def status(playback: Playback) -> Pieces:
    frame, opening = playback.frame, playback.reel.opening
    if playback.outdated:
        state = ("refitting", "train")
    elif playback.paused:
        state = ("paused", "warning")
    elif playback.moving:
        state = ("replaying" if playback.failure == "cancelled" else "training", "train")
    elif playback.failure or not frame:
        state = (playback.failure, "error")
    else:
        state = (frame.outcome, "warning" if frame.outcome in ("out of steps", "stalled") else "good")
    pieces = [(state[0].ljust(9), state[1])]
    if frame and opening:
        if frame.step or not frame.outcome:
            pieces.append((f"step {frame.step:,}".ljust(9), "plain"))
        if opening.folds:
            done = opening.folds if frame.fold is None else frame.fold + bool(frame.outcome)
            pieces.append((f"folds {done:,}/{opening.folds:,} {bar(done / opening.folds)}", "plain"))
        scored = (each for each in playback.reel.frames[playback.at :: -1] if each.score is not None)
        if latest := next(scored, None):
            so_far = " so far" * (latest.fold is not None and latest.fold + 1 < opening.folds)
            pieces.append((f"held-out {opening.score_name} {number(latest.score)}{so_far}", "held"))
    if playback.speed != 1:
        pieces.append((f"×{playback.speed:g}", "muted"))
    return [(f" {text} ", ink) for text, ink in pieces]


def pointer(findings: Findings | None) -> Pieces:
    """Where to go once the run is over."""
    notices = (
        [(f", with {counted(len(findings.notices), 'notice')}", "warning")] if findings and findings.notices else []
    )
    return [(" 5", "fit"), (" shows the results", "muted"), *notices]


def knob_line(knobs: Sequence[Knob], current: Knob | None, chosen: Mapping[str, float], width: int) -> Pieces:
    """As many as fit, the current one among them."""
    texts = []
    for knob in knobs:
        came_to = f" ({brief(chosen[knob.name], 3)})" if knob.value == "auto" and knob.name in chosen else ""
        texts.append(f" {'▸ ' * (knob is current)}{knob.setting.label} {shown(knob.value)}{came_to} ")
    first, place = 0, knobs.index(current) if current else 0
    while first < place and sum(len(text) + 1 for text in texts[first : place + 2]) + 2 > width:
        first += 1
    pieces = [("…" if first else " ", "muted")]
    for knob, text in zip(knobs[first:], texts[first:], strict=True):
        if knob is not current and sum(len(each) for each, _ in pieces) + len(text) + 2 > width:
            return [*pieces, ("…", "muted")]
        pieces += [(text, "knob" if knob is current else "plain"), (" ", "plain")]
    return pieces


def rule_line(gauges: Sequence[Gauge]) -> Pieces:
    cells = BAR_CELLS if len(gauges) < 3 else 4
    pieces = [(f"  {each.name} {bar(each.nearness, cells)}", _urgency(each)) for each in gauges]
    return [(" stops at", "muted"), *pieces]


def rule_lines(playback: Playback, width: int) -> Iterator[Pieces]:
    """For the first fit, with the reason for its end once it has ended."""
    frames, steps = playback.reel.frames, playback.reel.steps
    for each in next((frame.gauges for frame in frames[min(playback.at, steps - 1) :: -1] if frame.gauges), ()):
        yield [(f" {each.name:12}", "header"), (bar(each.nearness, max(width - 14, 1)), _urgency(each))]
        yield [(f"   {each.reading}", "plain")]
    if playback.at >= steps and frames[steps].outcome:
        yield from ([], [(f" {frames[steps].outcome.capitalize()}: {frames[steps].reason}.", "good")])


def coverage(playback: Playback, remark: str) -> Pieces:
    """A width that validation chose is no fault, however it looks."""
    chosen = getattr(playback.experiment.model, "width", None) == "auto"
    ink = "warning" if "too " in remark and not chosen else "muted"
    return [(f" coverage: {remark}{', by choice of auto' * (chosen and 'too ' in remark)}", ink)]


def _urgency(gauge: Gauge) -> str:
    return "good" if gauge.nearness >= 1 else "train"


def feed(playback: Playback, lines: int) -> Iterator[Pieces]:
    """A header, then the latest frames."""
    loss = playback.reel.opening.loss_name if playback.reel.opening else "loss"
    yield [
        (_columns("fit", "step", f"train {loss}" if len(loss) < FEED_WIDTHS[2] - 7 else "train", "held out"), "muted")
    ]
    for frame in playback.reel.frames[max(0, playback.at + 1 - lines) : playback.at + 1]:
        which = "all rows" if frame.fold is None else f"fold {frame.fold + 1:,}"
        dials = {"rate": frame.rate, "alpha": frame.alpha}
        remark = frame.outcome or ", ".join(f"{name} {brief(value, 3)}" for name, value in dials.items() if value)
        step = "-" if frame.outcome and not frame.step else f"{frame.step:,}"
        yield [(_columns(which, step, number(frame.loss, 6), number(frame.held_out_loss, 6)) + remark, "plain")]


def _columns(*cells: str) -> str:
    return " " + "".join(padded(cell, FEED_WIDTHS[j], right=j > 0) for j, cell in enumerate(cells)) + "   "
