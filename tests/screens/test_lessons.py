"""Lessons in the real screens."""

from tuilab.lessons import find, worked_out
from tuilab.lessons.wording import plain
from tuilab.readers import load


async def test_the_tour_is_reached_from_the_first_screen_and_each_step_shows_its_screen_and_answer(lab):
    async with lab() as user:
        await user.press("L enter")
        for number, step in enumerate(find("tour").steps, 1):
            answer = plain(worked_out(step, load(step.data)).answer).replace("`", "")
            await user.sees(f"tour {number}/")
            await user.press("w")
            await user.until(lambda answer=answer: answer in " ".join(user.screen.split()))
            assert user.app.pane.id == step.screen
            await user.press("n")
        await user.sees("─ lessons ─")


async def test_a_student_can_wander_off_and_come_back(lab):
    lesson = find("overfitting")
    async with lab(lesson=lesson) as user:
        await user.press("1 o enter 3 right")
        await user.sees("autompg", "ridge", "overfitting 1/")
        await user.press("b")
        await user.until(lambda: user.session.ran == lesson.steps[0].experiment())
        assert user.app.pane.id == lesson.steps[0].screen
