import json


def test_rates_without_data_say_so(hardwon, connected):
    result = hardwon("stats")

    assert "Prevention success  too little data (0 of 0 applications)" in result.stdout
    assert "%" not in result.stdout
    assert "hardwon error" in result.stderr


def test_figures_come_with_their_denominators(hardwon, connected):
    for batch_size in [1, 2]:
        connected.api.post("errors/", json=[{"message": "KeyError", "role": "QA"}] * batch_size)

    printed = hardwon("stats", "--days", "7", "--role", "qa").stdout

    assert "33% (1 of 3 errors)" in printed
    assert "Penalties applied   2 points (1 penalty)" in printed
    assert json.loads(hardwon("stats", "--json").stdout)["total_errors"] == 3
