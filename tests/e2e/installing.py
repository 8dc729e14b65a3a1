"""Installs the last commit in both of the ways that users do: python installing.py FOLDER

It needs only the standard library, so that .ci/run can start it before anything is installed.
"""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

SOURCE = f"git+{Path(__file__).resolve().parents[2].as_uri()}"


def install(folder):
    """Makes the environments `git` and `wheel` in the folder, with no extras."""
    from_git, from_wheel = folder / "git", folder / "wheel"
    venv.create(from_git, symlinks=True, with_pip=True)
    pip = [from_git / "bin/python", "-m", "pip", "--quiet"]
    subprocess.run([*pip, "install", "--no-compile", SOURCE], check=True)

    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, SOURCE], check=True)
    [wheel] = folder.glob("hardwon-*.whl")
    venv.create(from_wheel, symlinks=True)
    into_wheel = [*pip, "--python", from_wheel, "install", "--no-compile", "--no-deps"]
    subprocess.run([*into_wheel, wheel], check=True)
    # It borrows the dependencies, which take a minute to install. Its own packages come first.
    (_packages(from_wheel) / "dependencies.pth").write_text(str(_packages(from_git)))


def _packages(environment):
    return Path(sysconfig.get_path("purelib", "venv", {"base": str(environment)}))


if __name__ == "__main__":
    install(Path(sys.argv[1]))
