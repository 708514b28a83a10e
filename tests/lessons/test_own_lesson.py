"""A lecturer's own file, its figures, its mistakes, and the page that explains it."""

import json
import re

import numpy as np
import pytest

from tests.test_docs import ROOT, blocks
from tuilab import TuilabError, load
from tuilab.cli import main
from tuilab.lessons import catalogue, find, spans, unworked, worked_out
from tuilab.lessons.checking import RESULT_CHARTS, VIEWS
from tuilab.lessons.figures import OF_FIT, WITH_ARGUMENT

PAGE = ROOT / "docs" / "lessons.md"
CARS = 'data = "autompg"\nformula = "mpg ~ weight"\n'


@pytest.fixture
def written(tmp_path):
    def write(text):
        (path := tmp_path / "mine.toml").write_text(text, "utf-8")
        return path

    return write


def step(keys=CARS, text="Words."):
    return f"[[step]]\ntitle = 'A step'\ntext = '{text}'\n{keys}\n"


def said(path):
    (only,) = find(path).steps
    return worked_out(only, load(only.experiment().data)).text


def test_the_example_on_the_page_prints_its_figures_and_then_its_answers(written, capsys):
    cars = load("autompg")
    slope = np.polyfit(cars["weight"].numbers, cars["mpg"].numbers, 1)[0]

    assert main(["lesson", str(written(*blocks(PAGE, "toml"))), "--print"]) == 0
    steps, answers = capsys.readouterr().out.split("\nAnswers\n")
    assert f"changes mpg by {slope:.4f}. The held-out RMSE" in steps and "A tree with 4 leaves" in steps
    assert "Yes: the RMSE falls" in answers


def test_the_page_names_every_lesson_place_and_figure():
    named = set(re.findall(r"`([^`\[\n]+)[^`\n]*`", PAGE.read_text("utf-8")))
    figures = {re.sub("^(train|baseline|spread)_", "", name) for name in (*OF_FIT, *WITH_ARGUMENT)}
    places = {*VIEWS, *(view for views in VIEWS.values() for view in views), *RESULT_CHARTS}

    assert ({lesson.name for lesson in catalogue()} | figures | places) - named == set()


def test_data_is_found_beside_the_lesson_and_figures_follow_it(written, tmp_path):
    path = written(step('data = "marks.csv"\nformula = "mark ~ hours"', "{weight[hours]} {mean[mark]} {rows} {{x}}"))
    for slope, expected in ((2.5, "2.50 13.8 12 {x}"), (-1.25, "-1.25 -6.88 12 {x}")):
        (tmp_path / "marks.csv").write_text("hours,mark\n" + "".join(f"{x},{slope * x}\n" for x in range(12)))
        assert said(path) == expected


def test_the_figures_of_a_line_are_those_of_numpy(written):
    x, y = (load("autompg")[name].numbers for name in ("weight", "mpg"))
    (slope, intercept), covariance = np.polyfit(x, y, 1, cov=True)
    errors = (y - intercept - slope * x) ** 2
    expected = {
        "intercept": intercept,
        "std_error[weight]": covariance[0, 0] ** 0.5,
        "factor[weight]": np.exp(slope),
        "train_relative_mse": errors.mean() / y.var(ddof=1),
        "prediction[weight=3000]": intercept + 3000 * slope,
        "worst_row": errors.argmax() + 1,
        "worst_share": errors.max() / errors.sum(),
        "pearson[weight]": np.corrcoef(x, y)[0, 1],
        "sd[weight]": x.std(ddof=1),
        "max[mpg]": y.max(),
    }
    figures = said(written(step(CARS + 'cv = "none"', " ".join(f"{{{name}:8}}" for name in expected))))

    assert [float(figure) for figure in figures.split()] == pytest.approx(list(expected.values()), rel=1e-6)


def test_a_step_changes_the_one_before_unless_it_names_its_data(written):
    steps = find(written(step(CARS + 'model = "ridge"') + step("alpha = 2") + step("") + step())).steps
    ridge = {"model": "ridge", "alpha": 2}

    assert [each.settings for each in steps] == [{"model": "ridge"}, ridge, ridge, {}]


def test_words_are_ready_before_any_fit_and_stay_text(written):
    path = written(f'[[step]]\ntitle = "t"\ntext = "[red]**RMSE**\\u001b[2J is `{{rmse}}`, 2 * 3 * 4"\n{CARS}')
    pieces = spans(unworked(find(path).steps[0]).text)

    assert pieces[:2] == [("[red]", ""), ("RMSE", "bold")] and pieces[3:] == [("…", "code"), (", 2 * 3 * 4", "")]
    assert "\x1b" not in pieces[2][0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("title = A lesson", "is not TOML.*line 1"),
        ('title = "No steps"', r"Begin each with the line \[\[step\]\]"),
        (step().replace("[[step]]", "[step]"), r"Begin each with the line \[\[step\]\]"),
        (step().replace("[[step]]", "[[steps]]"), "no steps at its top level. Did you mean step"),
        (step() + "[[step]]\ntitle = 'Second'", "step 2: The step needs its text"),
        (step('formula = "y ~ x"'), "step 1: The step needs its data"),
        (step(CARS + "ask = 3"), "The ask must be text in quotes"),
        (step(CARS + 'anwser = "No."'), "no key or setting anwser. Did you mean answer"),
        (step(CARS + "alpha = 1"), "Alpha is not a setting of model linear"),
        (step(CARS + "alpha = [1, 2]"), "Give one value"),
        (step(CARS.replace("weight", "wieght")), "step 1: .*Did you mean weight"),
        (step(CARS.replace("autompg", "gone.csv")), "step 1: .*gone.csv"),
        (step(CARS.replace("autompg", "-")), "cannot read standard input"),
        (step('like = "line"'), r"Name it under \[experiments\]"),
        ('[experiments]\nb = { data = "autompg", formula = "mpg ~ z" }\n' + step(text="{b.r2}"), "experiment b: .* z"),
        (step(CARS + 'screen = "result"'), "Did you mean results"),
        (step(CARS + 'view = "summary"'), "no view summary in the train screen"),
        (step(CARS + 'chart = "horsepower"'), "no chart horsepower"),
        (step(CARS + 'knob = "alpha"'), "no knob alpha"),
        (step(CARS + 'knob = "rows"'), "no knob rows"),
        (step(CARS + 'model = "tree"\nknob = "degree"'), "no knob degree"),
        (step(text="{rsme}"), "no figure rsme. Did you mean rmse"),
        (step(text="{weight}"), r"is written \{weight\[…\]\}"),
        (step(text="{mean[mgp]}"), "no column mgp"),
        (step(text="the set {1, 2}"), "for a brace itself, write two"),
        (step(text="{__import__(1)}"), "Cannot read the figure"),
        ("#" * 600_000, "too large for a lesson"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named_before_the_lab_opens(written, text, words):
    with pytest.raises(TuilabError, match=f"(?s)mine.toml.*{words}"):
        find(written(text))


@pytest.mark.parametrize(
    ("figure", "words"),
    [
        ("leaves", "has no leaves"),
        ("auc", "has no auc"),
        ("weight[wieght]", "Did you mean weight"),
        ("prediction[weight=heavy]", "Expected a number"),
        ("prediction[horsepower=90]", "weight"),
    ],
)
def test_printing_finds_a_figure_that_the_fit_lacks(written, capsys, figure, words):
    assert main(["lesson", str(written(step() + step(text=f"{{{figure}}}"))), "--print"]) == 2
    assert re.search(f"(?s)Step 2: .*{words}", " ".join(capsys.readouterr().err.split()))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["overfiting"], "Did you mean overfitting"),
        (["gone.toml"], "There is no file gone.toml"),
        (["--print"], "needs a lesson"),
        (["tour", "--list"], "go alone"),
    ],
)
def test_a_wrong_command_says_what_to_type(capsys, arguments, words):
    assert main(["lesson", *arguments]) == 2
    assert words in capsys.readouterr().err


def test_the_list_has_the_tour_and_then_the_course(capsys):
    assert main(["lesson", "--list", "--json"]) == 0
    names = [lesson["name"] for lesson in json.loads(capsys.readouterr().out)["lessons"]]
    assert main(["lesson", "--list"]) == 0

    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[:14]] == names
    assert names[:2] == ["tour", "least-squares"]


def test_an_empty_place_means_the_usual_one(written):
    assert find(written(step(CARS + 'screen = ""'))).steps[0].screen == "train"


@pytest.mark.filterwarnings("ignore:overflow")
def test_an_infinite_figure_is_not_written_as_a_share(written):
    assert said(written(step('data = "penguins"\nformula = "body_mass_g ~ 1"', "{factor[(intercept)]}"))) == "inf"
