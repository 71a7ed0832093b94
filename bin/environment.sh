# shellcheck shell=bash
# Makes the virtual environments of bin/setup and bin/test. It changes nothing outside the clone.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# ansible-core imports a cipher that newer releases of cryptography warn about.
export PYTHONWARNINGS="ignore:DSA is deprecated${PYTHONWARNINGS:+,$PYTHONWARNINGS}"

die() {
  echo "error: $*" >&2
  exit 1
}

# find_python LOWEST HIGHEST: print a Python whose minor version lies in that range. Links are
# resolved, because the first on PATH may be that of the environment about to be replaced.
find_python() {
  local candidate report='import os, ssl, sys; print(os.path.realpath(sys.executable))'
  for candidate in $(type -aP python3 python3.{15,14,13,12,11,10,9,8,7,6}) "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3*/bin/python3; do
    "$candidate" -c "import sys; $1 <= sys.version_info[1] <= $2 or sys.exit(1); $report" 2>/dev/null && return
  done
  return 1
}

# fetch_pip FOLDER: unpack Debian's pip wheel there, for a Python that comes without ensurepip.
fetch_pip() (
  mkdir -p "$1/lists/partial" && cd "$1" || exit
  private=(-qq -o "Dir::State::Lists=$1/lists" -o "Dir::Cache=$1" -o "APT::Sandbox::User=$(id -un)")
  apt-get "${private[@]}" update || true
  apt-get "${private[@]}" download python3-pip-whl && dpkg-deb --extract ./*.deb .
)

# make_venv PYTHON FOLDER
make_venv() {
  local wheel
  rm -rf "$2"
  "$1" -m venv "$2" >/dev/null 2>&1 && return
  rm -rf "$2"
  if ! "$1" -m venv --without-pip "$2" >/dev/null 2>&1; then
    # This Python lacks the venv module too. A virtual environment only needs a symlink and pyvenv.cfg.
    mkdir -p "$2/bin"
    ln -s "$1" "$2/bin/python"
    printf 'home = %s\ninclude-system-site-packages = false\n' "$(dirname "$1")" >"$2/pyvenv.cfg"
  fi
  "$2/bin/python" -m ensurepip >/dev/null 2>&1 && return
  "$1" -m pip --python "$2/bin/python" install --quiet pip >/dev/null 2>&1 && return
  fetch_pip "$2/bootstrap" >&2 || die "$1 has neither ensurepip nor pip. Install python3-venv or python3-pip, and run this again."
  wheel=$(echo "$2"/bootstrap/usr/share/python-wheels/pip-*.whl)
  "$2/bin/python" "$wheel/pip" install --quiet --no-index --ignore-installed "$wheel" >&2 ||
    die "Debian's pip does not run here; it needs the package ca-certificates. Install python3-venv, and run this again."
  rm -rf "$2/bootstrap"
}

# fetch_python MINOR: have uv download a standalone Python into the clone, and print its path.
fetch_python() {
  local old folder=$root/.venv-python
  old=$(find_python 8 99) || return
  make_venv "$old" "$folder/uv"
  "$folder/uv/bin/python" -m pip install --quiet uv >&2 || return
  "$folder/uv/bin/python" -m uv python install --no-bin --install-dir "$folder" "3.$1" >&2 || return
  find "$folder" -path "*/cpython-3.$1.*/bin/python3" | head -n 1
}

# ensure_environment FOLDER REQUIREMENTS LOWEST HIGHEST: the last two bound Python's minor version.
ensure_environment() {
  local python stamp folder=$root/$1
  stamp="$root $(cat "$root/requirements/controller.txt" "$root/requirements/$2" | cksum)"
  if [ "$(cat "$folder/stamp" 2>/dev/null)" = "$stamp" ] && "$folder/bin/python" -c '' 2>/dev/null; then
    return
  fi
  python=$(find_python "$3" "$4") || python=$(fetch_python $(($3 > 12 ? $3 : 12))) ||
    die "This needs Python 3.$3 to 3.$4; none is installed, and none could be downloaded." \
      "Install one beside the system's (on Enterprise Linux: dnf install python3.12), and run this again."
  echo "Installing requirements/$2 into $1, with $python" >&2
  make_venv "$python" "$folder"
  "$folder/bin/python" -m pip install --quiet --disable-pip-version-check -r "$root/requirements/$2" >&2
  echo "$stamp" >"$folder/stamp"
}
