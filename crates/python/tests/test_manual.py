import re
import shutil

import setkern


def test_the_manuals_examples_run(root, digits_file, tmp_path, monkeypatch):
    shutil.copytree(digits_file.parent, tmp_path / "digits")
    monkeypatch.chdir(tmp_path)
    manual = (root / "docs/python.md").read_text(encoding="utf-8")
    names = {"__name__": "__main__"}
    for block in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(block, names)
    assert names["search"].best_score_ > -0.05
    assert names["regressor"].score(names["molecules"][80:], names["energies"][80:]) > 0.95
    assert names["shared"].tolist() == names["gram"].tolist()


def test_the_readmes_example_runs(root):
    readme = (root / "crates/python/README.md").read_text(encoding="utf-8")
    (block,) = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    names = {}
    exec(block, names)
    assert names["model"].score(names["sets"], names["labels"]) == 1


def test_the_manual_names_everything_public(root):
    manual = (root / "docs/python.md").read_text(encoding="utf-8")
    assert [name for name in setkern.__all__ if not re.search(rf"\b{name}\b", manual)] == []
