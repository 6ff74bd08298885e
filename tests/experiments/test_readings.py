from tidy_lab.experiments.readings import READINGS, run_readings


def test_the_literal_readings_reverse_the_headline():
    errors = run_readings(seeds=3, progress=False).pivot_table("mae", "reading", "strategy")
    ahead = errors["DBS"] < errors["OBS"]
    assert set(errors.index) == set(READINGS)
    assert ahead["The defaults"]
    assert not ahead[["Equation 4 as printed", "No free warm-up", "Train on all pairs"]].any()
    assert errors["DBS"].is_unique, "every reading must change something"
