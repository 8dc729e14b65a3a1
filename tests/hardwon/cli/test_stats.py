import json


def test_rates_without_data_say_so(hardwon, connected):
    result = hardwon("stats")

    assert "Prevention success  too little data (0 of 0 applications)" in result.stdout
    assert "%" not in result.stdout
    assert "hardwon error" in result.stderr


def test_figures_come_with_their_denominators(hardwon, connected):
    connected.api.post("errors/", json={"message": "KeyError: 'sku'", "role": "QA"})
    connected.api.post("errors/", json={"message": "KeyError: 'sku'", "role": "QA"})

    printed = hardwon("stats", "--days", "7", "--role", "qa").stdout

    assert "(1 of 2 errors)" in printed
    assert "Penalties applied   2 points (1 penalty)" in printed
    assert json.loads(hardwon("stats", "--json").stdout)["total_errors"] == 2
