import pytest

from tests.campaigns import reaction, true_impurity

GOALS = "--goal 'max Yield' --goal 'Impurity <= 0.5'"


@pytest.fixture
def run(run):
    reaction(24).rename(columns={"Temp": "Temp (°C)"}).to_csv("runs.csv", index=False)
    run("fit runs.csv --target Yield --target Impurity --folds 3 --save p.ridgelab")
    return run


def test_each_suggestion_has_every_result_and_its_chance_in_spec(run):
    found = run(f"suggest p.ridgelab {GOALS} --factor Time=2..5:1 --count 3 --trade-off")
    for one in (*found["suggestions"], found["best"]):
        settings, impurity = one["settings"], one["responses"]["Impurity"]
        assert (
            settings["Time"] in (2, 3, 4, 5) and one["value"] == one["responses"]["Yield"]["value"]
        )
        assert impurity["value"] == pytest.approx(true_impurity(*settings.values()), abs=0.04)
        assert (one["chance_in_spec"] > 0.95) == (impurity["high"] < 0.5)
    yields = [one["value"] for one in found["front"]]
    assert len(yields) > 10 and yields == sorted(yields, reverse=True)


@pytest.mark.slow
def test_saved_goals_and_tolerances_serve_when_none_are_given(run):
    assert run("suggest p.ridgelab")["goal"] == "Maximise Yield"
    first = run(f"suggest p.ridgelab {GOALS} --tolerance Temp=8 --robust --save p.ridgelab")
    assert first["most_robust"]["settings"]["Temp"] < first["best"]["settings"]["Temp"] < 78
    assert run("suggest p.ridgelab --robust") == first
    assert run("suggest p.ridgelab --goal min")["goal"] == "Minimise Yield"


@pytest.mark.slow
def test_suggest_names_a_word_that_nobody_has_explained(run):
    assert run("suggest p.ridgelab")["findings"] == []
    frame = reaction(24).astype({"Impurity": object})
    frame.loc[5, "Impurity"] = "see notebook"
    frame.to_csv("words.csv", index=False)
    run("fit words.csv --target Yield --target Impurity --folds 3 --save words.ridgelab")
    (finding,) = run(f"suggest words.ridgelab {GOALS}")["findings"]
    assert (
        finding["code"] == "unclear-word" and "Impurity holds “see notebook”" in finding["message"]
    )


def test_mistakes_get_one_line(run):
    for flags, said in (
        ("--goal 'max Temp'", "is a factor"),
        ("--goal 'most Yield'", "names no result"),
        ("--tolerance Yield=2", "for a factor"),
        ("--tolerance Temp=-2", "zero or more"),
        ("--robust", "a limit first"),
        ("--trade-off", "two results"),
    ):
        assert said in run(f"suggest p.ridgelab {flags}", 2)


@pytest.mark.slow
def test_a_recipe_is_set_confirmed_and_kept(run):
    first = run(f"recipe p.ridgelab {GOALS} --set Temp=70 --range Time=4..7 --save p.ridgelab")
    assert (first["settings"]["Temp"], first["ranges"]["Time"]) == (70, [4, 7])
    assert true_impurity(first["ranges"]["Temp"][1], 0) < 0.5 and first["chance_in_spec"] >= 0.95
    assert "--save" in run("recipe p.ridgelab --confirm", 2)
    run("recipe p.ridgelab --confirm 2 --save p.ridgelab")
    again = run("recipe p.ridgelab")
    assert again["ranges"] == first["ranges"] and again["confirmations"][0]["outcome"] == "waiting"
    for flags in ("--set Yield=3", "--range Temp=80..90", "--range Temp", "--chance 95"):
        assert run(f"recipe p.ridgelab {flags}", 2).count("\n") == 1
