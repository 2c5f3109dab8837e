import pytest

from matches.support.identity import differences


def run_in(folder, digests=("1", "2"), settings="whim = 0.1"):
    sides = {
        f"barreleye:{folder}{each}/mine.toml": {
            "settings": f'{settings}\n[opponents."A/B"]\nnetwork = "{folder}{each}/net.npz"',
            "files": {f"network {folder}{each}/net.npz": digest},
        }
        for each, digest in zip("ab", digests, strict=True)
    }
    return {"sides": sides}


@pytest.mark.parametrize("folder", ["", "../", "/mnt/Zoë's runs/"])
def test_a_run_is_known_by_what_its_files_hold_and_not_by_their_folders(folder):
    stored = run_in("/home/ada/")
    assert not list(differences(stored, run_in(folder)))
    (line,) = differences(stored, run_in(folder, digests=("3", "2")))
    assert line.endswith("a/net.npz: '1' there, '3' here")
    assert len(list(differences(stored, run_in(folder, settings="whim = 0.2")))) == 2
