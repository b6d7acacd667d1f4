"""Release 0.1.0, from this repository's history, for figures that are a ratio to it."""

import subprocess

from tests.support import ROOT

COMMIT = "f263d6f"


def first_release(folder):
    """Unpacks it into the folder, and returns the environment under which `python -m rankwell` is that release."""
    tree = folder / "release"
    tree.mkdir(parents=True)
    archive = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
    subprocess.run(["tar", "--extract"], input=archive, cwd=tree, check=True)
    return {"PYTHONPATH": str(tree)}
