import numpy as np
import pytest
from PIL import Image

from batches import table
from foveate_core.cli import main
from foveate_core.files.project_file import save_project
from foveate_core.project.measuring import Measuring
from foveate_core.work import Work
from studies import pretending, sheet, slide, stained, write


@pytest.fixture
def segment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_project(stained(Measuring()), tmp_path / "a.foveate", None, Work())
    for name, stain in {"m1_a": 4, "m2_a": 8, "m3_a": 20}.items():
        write(tmp_path / "in", f"{name}.tif", slide(40 - stain, stain))
    (tmp_path / "mice.csv").write_text("Mouse,Drug,Status\nM1,no,=1\nM2,no,\nM3,yes,")

    def run(words):
        with pretending():
            return main(f"segment a.foveate in --out out {words}".split())

    return run


def test_a_script_gets_the_same_groups(segment, tmp_path):
    assert segment("--samples mice.csv --treatment drug --replicate Mouse") == 0
    first, second, *_ = sheet(tmp_path / "out", "Groups")
    assert [(row["Drug"], row["n (Mouse)"], row["Mean"]) for row in (first, second)] == [
        ("no", 2, 15),
        ("yes", 1, 50),
    ]
    row = table(tmp_path / "out/summary.csv")[0]
    assert (row["status"], row["Mouse"], row["Status (sheet)"]) == ("ok", "M1", "'=1")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--samples mice.csv --treatment Drug", "need a replicate"),
        ("--samples mice.csv --replicate Rat", 'Choose from "Mouse"'),
        ("--column Mouse 1 --treatment Mouse --replicate Mouse", "cannot be the treatment"),
    ],
)
def test_groups_with_no_sound_n_are_refused_at_once(segment, tmp_path, capsys, words, said):
    assert segment(words) != 0
    assert said in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_overlays_follow_the_view_and_are_renewed_when_it_changes(segment, tmp_path):
    def tinted(words):
        """Within the tissue, and at the edge of the stain."""
        segment(f"--also overlays {words}")
        picture = np.asarray(Image.open(tmp_path / "out/overlays/m3_a.png")).astype(int)
        return np.ptp(picture[220, [20 * 11 + 5, 30 * 11 + 5]], axis=1).tolist()

    usual = tinted("")
    assert tinted("--edges") == [0, usual[1]] and min(usual) > 0
    assert tinted("--opacity 70 --hide Stain") == [pytest.approx(2 * usual[0], abs=2), 0]
