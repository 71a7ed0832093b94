"""Takes the place of the script that ansible-test downloads to put pip into its environments.

With it the sanity tests need a package index and no other server. bin/test copies it to a home folder
inside the environment of ansible-test, whose own pip does the work.
"""

import subprocess
import sys
from pathlib import Path

python = next(folder for folder in Path(__file__).parents if (folder / "pyvenv.cfg").exists()) / "bin/python"
arguments = [word for word in sys.argv[1:] if word not in ("--no-setuptools", "--no-wheel")]
sys.exit(subprocess.call([python, "-m", "pip", "--python", sys.executable, "install", *arguments]))
