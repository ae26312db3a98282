import json

import pytest


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "values.csv"
    path.write_text("actual,predicted\n0,10\n100,80\n200,230\n")
    return path


def test_json_has_null_for_an_infinite_metric(cli, table):
    scores = json.loads(cli("metrics", table, "--json").out)
    assert (scores["mae"], scores["mape"], scores["mape_nonzero"]) == (20, None, 17.5)
    assert scores["advice"]["metrics"] == ["mae"]


@pytest.mark.parametrize(
    ("options", "title"),
    [([], "MAE"), (["--comparing"], "MSE"), (["--unknown-scale"], "SMAPE, no zeros")],
)
def test_people_see_the_recommended_metric(cli, table, options, title):
    lines = cli("metrics", table, *options).out.splitlines()
    (recommended,) = (line for line in lines if line.endswith("recommended"))
    assert recommended.startswith(title)
    assert "very strong" in lines[0]
    assert "infinite" in lines[5]


def test_a_missing_column_is_one_line(cli, table):
    table.write_text("actual,guess\n1,2\n")
    result = cli("metrics", table)
    (line,) = result.err.splitlines()
    assert result.status == 1
    assert "values.csv" in line
    assert "predicted" in line
