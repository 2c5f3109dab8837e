import json
from pathlib import Path

RELEASED_RECORD = Path(__file__).parents[3] / "released/4927932/record.json"


def test_advice_that_cannot_be_given_is_refused(review, scripted, tmp_path):
    assert "--advise, which is not given" in review(scripted, "--rollouts", "5").stderr
    (tmp_path / "old.json").write_text(json.dumps({"barreleye": json.loads(RELEASED_RECORD.read_text())["barreleye"]}))
    assert "no observations" in review(tmp_path / "old.json", "--advise").stderr
    assert not (tmp_path / "page.html").exists()
