"""What the Train screen shows of the run: which views, on which axis, and with which knob in hand."""

from typing import NamedTuple

from tuilab.charts import fits
from tuilab.charts.chart import Chart
from tuilab.charts.curves import curve_chart
from tuilab.charts.terrain import Terrain
from tuilab.engine import TuilabError
from tuilab.engine.curves import DEGREE
from tuilab.engine.formula.expressions import names_in
from tuilab.engine.settings import Value
from tuilab.lab import jobs
from tuilab.lab.knobs import Knob
from tuilab.lab.playback import Playback
from tuilab.lab.session import Session

VIEWS = {
    "tree": "the splits so far",
    "loss": "the loss by step",
    "folds": "each fold's loss",
    "trail": "the error at each setting of the knob",
    "weights": "the weights over time",
    "surface": "the loss surface and the path across it",
    "rules": "how near each stopping rule is",
}
FIT_VIEWS: dict[str, str | int] = {"actual": fits.AGAINST_ACTUAL, "map": fits.HEAT_MAP}


class Remark(NamedTuple):
    """Words in place of a chart."""

    text: str
    title: str = ""


class Stage:
    """`asked` is the view that the user chose. Until there is one, the view suits what they last did."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.asked = self.knob_name = ""
        self.along: str | int | None = None
        self.flipped = False
        self._terrain: Terrain | Remark = Remark("working…", "surface")
        self._surveyed: object = None

    @property
    def knob(self) -> Knob | None:
        knobs = self.session.panel.knobs
        return next((knob for knob in knobs if knob.name == self.knob_name), knobs[0] if knobs else None)

    def choose_knob(self, change: int) -> None:
        if knob := self.knob:
            knobs = self.session.panel.knobs
            self.knob_name = knobs[(knobs.index(knob) + change) % len(knobs)].name

    def turn(self, direction: int) -> None:
        if knob := self.knob:
            self.set_knob(knob.turned(direction, self.chosen))

    def set_knob(self, value: Value | None) -> None:
        """None is the default."""
        if (knob := self.knob) and value != knob.value:
            self.knob_name = knob.name
            self.session.edit(self.session.panel.with_value(knob.name, value), then=self.refit)

    def refit(self) -> None:
        try:
            self.session.run(turning=True)
        except TuilabError as error:
            self.session.tell(error)

    @property
    def chosen(self) -> dict[str, float]:
        """What the settings that are on auto came to."""
        table, playback = self.session.table, self.session.playback
        made = {name: float(value) for name, value in (table.reading if table else ()) if name in ("rows", "noise")}
        folds = {"cv": playback.reel.opening.folds} if playback and playback.reel.opening else {}
        return made | folds | (playback.chosen if playback else {})

    def views(self, playback: Playback) -> list[str]:
        """Those that this run has, beginning with the one to show."""
        reel, frame, knob = playback.reel, playback.frame, self.knob
        has = {
            "tree": frame and frame.snapshot.branches,
            "loss": reel.steps,
            "folds": reel.fold_ends,
            "trail": knob,
            "weights": reel.terms and reel.terms.scales.any() and len(reel.weighed) > 1,
            "surface": reel.weighed,
            "rules": reel.steps and reel.frames[0].gauges,
        }
        names = [name for name in VIEWS if has[name]]
        turned = reel.before and knob and not (knob.of_the_solver and reel.steps)
        first = self.asked if self.asked in names else "trail" if turned else next(iter(names), "")
        if first == "trail" and not (turned or self.asked) and playback.working:
            return []
        return names[names.index(first) :] + names[: names.index(first)] if first else []

    def next_view(self, playback: Playback, change: int) -> None:
        if names := self.views(playback):
            self.asked = names[change % len(names)]

    def chart(self, playback: Playback, view: str) -> Chart | Remark | None:
        reel, at = playback.reel, playback.at
        match view:
            case "loss":
                return reel.loss_chart(at, self.flipped)
            case "folds":
                return reel.fold_chart(at)
            case "weights":
                return reel.weights_chart(at)
            case "trail":
                return self._trail()
            case "surface" if reel.opening:
                self._survey(playback)
                if isinstance(self._terrain, Remark):
                    return self._terrain
                passed = sum(frame.weights is not None for frame in reel.frames[: at + 1])
                return self._terrain.chart(max(passed - 1, 0) + (not reel.steps), reel.opening.loss_name)
        return None

    def fit_view(self, playback: Playback) -> str | int | None:
        """While the degree is turned, the first column that bends, unless the user chose a view."""
        formula = self.session.panel.formula
        if self.along is None and self.knob_name == DEGREE.name and formula and playback.reel.opening:
            bent = (name for term in formula.terms if not isinstance(term[0], str) for name in names_in(term[0]))
            return next((name for name in bent if name not in playback.reel.opening.backdrop.discrete), None)
        return self.along

    def next_fit_view(self, playback: Playback, change: int) -> None:
        if opening := playback.reel.opening:
            views, view = fits.views(opening.backdrop), self.fit_view(playback)
            self.along = views[((views.index(view) if view in views else 0) + change) % len(views)]

    def _trail(self) -> Chart | Remark:
        knob = self.knob
        assert knob
        points = self.session.trails.along(self.session.panel, knob)
        if not points:
            return Remark(f"Turn {knob.setting.label} with ← and →, and its errors build up here.", "trail")
        if not points[0].validation:
            return Remark("A trail shows held-out error, so choose a validation on the Model screen (3).", "trail")
        return curve_chart(points, knob.name, knob.value)

    def _survey(self, playback: Playback) -> None:
        """Ask for the surface under the path so far, again each time that the path has grown much."""
        reel = playback.reel
        ended = not playback.working or len(reel.frames) > reel.steps
        progress = playback, -1 if ended else reel.frames[-1].step.bit_length()

        def receive(terrain: Terrain | Remark | None) -> None:
            if self.session.playback is playback:
                self._terrain = terrain or Remark("No weight moved, so there is no path to show.", "surface")
                self.session.changed()

        if progress != self._surveyed:
            self._surveyed, path = progress, [frame.weights for frame in reel.weighed]
            self.session.ask(
                jobs.terrain, playback.experiment, path, answered=receive, failed=lambda e: receive(Remark(str(e)))
            )
