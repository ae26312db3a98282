"""Sets pilehit up in .venv beside this file when needed, then starts it.

python start.py [WORDS]          runs `pilehit [WORDS]`
python start.py --test [WORDS]   runs the tests, passing WORDS to pytest
python start.py --bundle         builds dist/pilehit, a folder that runs without Python
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOCK = ROOT / "requirements.lock"
OLDEST_PYTHON = (3, 11)
# Names the system libraries that Qt lacks, where pytest would only show a traceback.
CHECK_QT = """
import sys
from pilehit.gui.platform import UserError, start_qt
try:
    start_qt(needs_screen=False)
except UserError as error:
    sys.exit(str(error))
"""


def install(project: str) -> None:
    """Install the locked versions, unless exactly these are there already."""
    wanted = LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    receipt = ENVIRONMENT / f"installed{project}"
    if receipt.exists() and receipt.read_bytes() == wanted:
        return
    print("Setting pilehit up. This takes a minute or two, once.", file=sys.stderr)
    if subprocess.call([sys.executable, "-m", "venv", ENVIRONMENT], stdout=sys.stderr):
        sys.exit("Python cannot make an environment. On Debian: sudo apt install python3-venv")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--constraint", str(LOCK)]
    if subprocess.call([*pip, "--editable", f"{ROOT}{project}"], stdout=sys.stderr):
        sys.exit("The libraries could not be installed. Check the network and try again.")
    receipt.write_bytes(wanted)


def run(*words: str, folder: Path | None = None) -> int:
    with subprocess.Popen([PYTHON, *words], cwd=folder) as program:
        # Ctrl+C reaches the program too, which must get the time to save what it holds.
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: program.terminate())
        return program.wait()


def main(words: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("pilehit needs Python 3.11 or newer.")
    if words[:1] == ["--test"]:
        install("[test]")
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the tests fill every core themselves
        return run("-c", CHECK_QT) or run("-m", "pytest", "-n", "auto", *words[1:], folder=ROOT)
    if words == ["--bundle"]:
        install("[bundle]")
        return run("-m", "PyInstaller", "-y", "--log-level=WARN", "pilehit.spec", folder=ROOT)
    install("")
    return run("-m", "pilehit", *words)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
