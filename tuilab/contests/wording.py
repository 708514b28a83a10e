"""A leaderboard as lines of text, as HTML, and as plain values for JSON."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tuilab.contests.noise import LEVEL
from tuilab.contests.scoring import Failure
from tuilab.engine.errors import counted, listed
from tuilab.engine.metrics import METRICS
from tuilab.engine.report import html_page, strict, wrapped
from tuilab.engine.settings import Value
from tuilab.engine.text import aligned, literal, number, shortened, shown, width

if TYPE_CHECKING:
    from tuilab.contests.board import Board, Group, Standing

WIDTH = 78
SMALLEST_P = 0.001
# Each column of a table, under its heading.
Columns = dict[str, list[str]]


def as_text(board: "Board") -> str:
    table, key = _fitted(board, WIDTH)
    blocks = [
        wrapped(heading(board), width=WIDTH),
        table,
        *(wrapped(paragraphs, mark, WIDTH) for paragraphs, mark in ((key, ""), (notes(board), ""))),
        wrapped(warnings(board), "! ", WIDTH),
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def as_html(board: "Board") -> str:
    return html_page(*heading(board), _rows({**_labels(board), **_figures(board)}), *notes(board), *warnings(board))


def lines(board: "Board", cells: int = WIDTH) -> list[str]:
    return _fitted(board, cells)[0]


def heading(board: "Board") -> list[str]:
    """The problem, and for each group its rows, folds and baseline."""
    formulas = {entry.experiment.formula.strip() for entry in board.entries if entry.experiment}
    title = f"{board.data}: {formulas.pop() if len(formulas) == 1 else counted(len(formulas), 'formula')}"
    grounds = [
        " · ".join([*group.best.about, f"baseline {METRICS[board.metric]} {number(group.best.baseline[board.metric])}"])
        for group in board.groups
    ]
    return [title, *(grounds if len(grounds) < 2 else (f"Group {n}: {each}" for n, each in enumerate(grounds, 1)))]


def notes(board: "Board") -> list[str]:
    """How to read the table."""
    contested = [group for group in board.groups if len(group.standings) > 1]
    found = [f"The gaps are not tested: {why}." for why in dict.fromkeys(g.best.untestable for g in contested) if why]
    if any(standing.p_value is not None for standing in board.standings):
        found.append(
            f"Unclear: the gap to the best could be noise (corrected paired t-test, p of {LEVEL} or more). "
            "Worse: it is more than noise."
        )
    if len(board.groups) == 1 and any(map(_unbeaten_mean, board.standings)):
        found.append(f"No {board.kind} is shown to be better than predicting the mean.")
    if contested and not any(group.best.inner for group in contested):
        found.append(
            f"The best score is optimistic, since the same folds chose that {board.kind} and scored it."
            + " Add --nested for an estimate that is not." * (board.kind == "point")
        )
    for place, group in enumerate(board.groups, 1):
        if group.best.inner and group in contested:
            found.append(f"Group {place}: " * (len(board.groups) > 1) + _nested(group, board.metric))
    if board.resumed:
        found.append(f"Resumed: {counted(board.resumed, board.kind)} came from an earlier sweep.")
    return found


def warnings(board: "Board") -> list[str]:
    """What does not compare, what has no score and why, and the notices of the best."""
    found = list(board.notices)
    if len(board.groups) > 1:
        found.append(
            "The groups differ in rows, folds, weights or target, so they are ranked apart, and a score in one says "
            "nothing of a score in another. Where gaps cost the rows, set missing to impute."
        )
    failures: dict[Failure, list[str]] = {}
    for entry in board.entries:
        if isinstance(entry.outcome, Failure):
            failures.setdefault(entry.outcome, []).append(named(entry.settings))
    for (word, reason), names in failures.items():
        which = listed(names, most=12) if board.kind == "model" else names[0]
        more = f", and {len(names) - 1:,} more" * (board.kind != "model" and len(names) > 1)
        found.append(f"{word.capitalize()} ({which}{more}): {reason}")
    for group in board.groups:
        scores = [standing.score for standing in group.standings if standing.score]
        own = f"Of the best {board.kind}: "
        found += [own * any(each not in score.notices for score in scores) + each for each in group.best.notices]
    return list(dict.fromkeys(found))


def named(settings: Mapping[str, Value]) -> str:
    """As in `ridge`, or `tree with max-depth 2`."""
    others = ", ".join(f"{_key(name)} {shown(value)}" for name, value in settings.items() if name != "model")
    return " with ".join(filter(None, [str(settings.get("model", "")), others])) or "the defaults"


def _key(name: str) -> str:
    return name.replace("_", "-")


def _unbeaten_mean(standing: "Standing") -> bool:
    experiment = standing.entry.experiment
    return experiment is not None and experiment.model.name == "mean" and standing.verdict in ("best", "unclear")


def _nested(group: "Group", metric: str) -> str:
    if group.nested is None:
        return "There is no nested estimate, since some fold's training rows are too few to validate any point on."
    counts = Counter(named(entry.settings) for entry in group.nested.chosen).most_common()
    chose = "; ".join([f"{name} ({times}×)" for name, times in counts[:3]] + ["and others"] * (len(counts) > 3))
    return (
        f"The best score is optimistic; the nested {METRICS[metric]} is {number(group.nested.score)}. For that, each "
        f"fold searched its training rows alone, and they chose {chose}."
    )


def _labels(board: "Board") -> Columns:
    standings = board.standings
    names = dict.fromkeys(name for entry in board.entries for name in entry.settings)
    return {
        _key(name): [shown(each.entry.settings[name]) if name in each.entry.settings else "-" for each in standings]
        for name in names
    }


def _figures(board: "Board") -> Columns:
    """A column that says nothing of any entry is left out."""
    metric, extra = board.metric, "auc" if board.metric == "log_loss" else "r2"

    def cells(standing: "Standing") -> list[str]:
        score, p = standing.score, standing.p_value
        if score is None:
            return [""] * 6 + [standing.verdict]
        share, spread = score.validation[extra], score.spread[metric]
        return [
            str((standing.group or 0) + 1) * (len(board.groups) > 1),
            number(score.validation[metric]),
            "" if spread is None else number(spread, 3),
            f"{share:z.3f}" if share is not None and abs(share) < 10 else number(share, 2),
            f"{score.seconds:.2f}" if score.seconds < 100 else f"{score.seconds:.0f}",
            "" if p is None else f"<{SMALLEST_P}" if p < SMALLEST_P else f"{p:.3f}",
            standing.verdict,
        ]

    headings = ["group", METRICS[metric], "fold SD", METRICS[extra], "seconds", "p", "verdict"]
    columns = zip(headings, zip(*map(cells, board.standings), strict=True), strict=True)
    return {title: list(column) for title, column in columns if any(column)}


def _rows(columns: Columns) -> list[list[str]]:
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def _fitted(board: "Board", cells: int) -> tuple[list[str], list[str]]:
    """The table within so many cells, and a key to it.

    If it is too wide, the second score goes, and then the widest settings give way to a number in the key.
    """
    labels, figures = _labels(board), _figures(board)
    moved: Columns = {}
    while True:
        cases = [" · ".join(f"{name} {moved[name][row]}" for name in moved) for row in range(len(board.entries))]
        key = {case: f"[{place}]" for place, case in enumerate(dict.fromkeys(cases), 1)} if moved else {}
        columns = {**({"key": [key[case] for case in cases]} if key else {}), **labels, **figures}
        left = [j for j, title in enumerate(columns) if title not in figures or title == "verdict"]
        table = aligned(_rows(columns), left, widest=cells)
        if max(map(width, table)) <= cells or not labels:
            return [shortened(line, cells) for line in table], [f"{mark} {case}" for case, mark in key.items()]
        if not (figures.pop(METRICS["r2"], None) or figures.pop(METRICS["auc"], None)):
            widest = max(labels, key=lambda name: max(width(literal(cell)) for cell in [name, *labels[name]]))
            moved[widest] = labels.pop(widest)


def as_plain(board: "Board") -> dict[str, Any]:
    """Entries with a score come best first within each group, under `models` or `points`."""
    groups = [
        {
            "group": place,
            "about": " · ".join(group.best.about),
            "baseline": group.best.baseline,
            "test_withheld": group.best.untestable or None,
            "nested": group.nested
            and {board.metric: group.nested.score, "chosen": [entry.settings for entry in group.nested.chosen]},
        }
        for place, group in enumerate(board.groups, 1)
    ]
    return strict(
        {
            "data": board.data,
            "metric": board.metric,
            f"{board.kind}s": [_plain(standing) for standing in board.standings if standing.score],
            "unscored": [_plain(standing) for standing in board.standings if not standing.score],
            "groups": groups,
            "resumed": board.resumed,
            "notices": [*notes(board), *warnings(board)],
        }
    )


def _plain(standing: "Standing") -> dict[str, Any]:
    settings, experiment, outcome = standing.entry
    plain: dict[str, Any] = {
        "model": experiment.model.name if experiment else settings.get("model"),
        "formula": experiment.formula if experiment else settings.get("formula"),
        "settings": settings,
        "verdict": standing.verdict or None,
    }
    if (score := standing.score) is None:
        return plain | {"reason": outcome.reason if isinstance(outcome, Failure) else None}
    return plain | {
        "group": (standing.group or 0) + 1,
        "p_value": standing.p_value,
        "validation": {**score.validation, "fold_sd": score.spread},
        "train": score.train,
        "seconds": score.seconds,
        "stop_reason": score.stop_reason,
        "notices": score.notices,
    }
