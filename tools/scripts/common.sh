# shellcheck shell=bash
# Installing and building, shared by the scripts that source this file. docs/testing.md lists the variables.
set -euo pipefail

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd -P)

fail() {
  printf '%s\n' "${0##*/}: error: $1" "${@:2}" >&2
  exit 1
}

# packages_of GROUP...
packages_of() {
  local IFS='|'
  sed -nE "s/^($*) //p" "$root/tools/scripts/packages.txt" | tr ' ' '\n'
}

# Derivatives, and Debian's unnumbered releases, get the benefit of the doubt.
system_is_supported() (
  command -v apt-get >/dev/null && [[ -r /etc/os-release ]] || exit 1
  # shellcheck source=/dev/null
  . /etc/os-release
  case ${ID:-} in
    debian) dpkg --compare-versions "${VERSION_ID:-12}" ge 12 ;;
    ubuntu) dpkg --compare-versions "$VERSION_ID" ge 24.04 ;;
  esac
)

# install_packages GROUP...: needs root, and the network, only if one is missing.
install_packages() {
  [[ -z ${NAVFORGE_SKIP_INSTALL:-} ]] || return 0
  local wanted installed package missing=() as_root=()
  [[ $1 != build || ${NAVFORGE_CMAKE_OPTIONS:-} == *NAVFORGE_ROS=OFF* ]] || set -- "$@" ros
  mapfile -t wanted < <(packages_of "$@")
  system_is_supported || fail "packages are installed only on Debian 12 or Ubuntu 24.04 and later." \
    "Install this system's equivalents of these, then run again with NAVFORGE_SKIP_INSTALL=1:" "  ${wanted[*]}"
  installed=$(dpkg-query -W -f '<${Package} ${db:Status-Status}>')
  for package in "${wanted[@]}"; do
    [[ $installed == *"<$package installed>"* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}"
  if ((EUID != 0)); then
    as_root=(sudo)
    sudo true || fail "installing needs root or sudo. Have this run as root, then try again:" \
      "  apt-get update && apt-get install --no-install-recommends ${missing[*]}"
  fi
  # A new machine often holds the lock for its first upgrades.
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
    apt-get -qq -o DPkg::Lock::Timeout=600 -o Dpkg::Use-Pty=0)
  "${apt[@]}" update || echo "Some package lists did not update; trying with those at hand." >&2
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null
}

# install_python_packages REQUIREMENTS_FILE [PIP_OPTION...]: into .venv, which needs the network only if one is missing.
install_python_packages() {
  local done_with=$root/.venv/installed-${1//\//-}
  if cmp -s "$root/$1" "$done_with"; then return; fi
  [[ -x $root/.venv/bin/pip ]] || python3 -m venv "$root/.venv" || return
  "$root/.venv/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$root/$1" "${@:2}" || return
  cp "$root/$1" "$done_with"
}

install_python_test_packages() {
  install_python_packages tools/python/requirements.txt
  install_python_packages tests/requirements.txt
  install_python_packages tests/referee/requirements.txt --no-deps
}

# One job a core, as far as memory allows: a module takes up to 1.5 GB to compile.
job_count() {
  local cores fit
  cores=$(nproc)
  fit=$(($(getconf _PHYS_PAGES) * $(getconf PAGESIZE) / 1500000000))
  echo "${NAVFORGE_JOBS:-$((fit < 1 ? 1 : fit < cores ? fit : cores))}"
}

# is_configured FOLDER CMAKE_OPTION...: whether the folder already has these values.
is_configured() {
  local option cache
  local -A last=()
  [[ -f $root/$1/build.ninja && -f $root/$1/CMakeCache.txt ]] || return 1
  cache=$(sed -E 's/^([^:=]+):[A-Z]+=/-D\1=/' "$root/$1/CMakeCache.txt")
  for option in "${@:2}"; do last[${option%%=*}]=$option; done
  for option in "${last[@]}"; do
    [[ $cache$'\n' == *$'\n'"$option"$'\n'* ]] || return 1
  done
}

# make_targets FOLDER TARGET...: the lock lets two scripts share the folder.
make_targets() {
  flock --close "$root/$1" cmake --build "$root/$1" --parallel "$(job_count)" --target "${@:2}"
}

# configure FOLDER [CMAKE_OPTION...]: options that are not named keep their value from the last time.
# The build is for this machine alone, so it takes the GPU that is here.
configure() {
  local options
  read -ra options <<<"-DNAVFORGE_ALL_GPUS=OFF ${NAVFORGE_CMAKE_OPTIONS:-}"
  options+=("${@:2}")
  if is_configured "$1" "${options[@]}"; then
    make_targets "$1" build.ninja
  else
    mkdir -p "$root/$1"
    CMAKE_GENERATOR=Ninja flock --close "$root/$1" cmake -S "$root" -B "$root/$1" "${options[@]}"
  fi
}

# Configures build/ with the tests and the Python extension.
configure_tests() {
  install_packages build checkout test
  install_python_test_packages
  configure build -DNAVFORGE_TESTS=ON -DNAVFORGE_PYTHON=ON -DPython_EXECUTABLE="$root/.venv/bin/python"
}

# build FOLDER TARGET [CMAKE_OPTION...]
build() {
  configure "$1" "${@:3}"
  make_targets "$1" "$2"
}

# has_cuda FOLDER
has_cuda() { grep -q '\.cu"' "$root/$1/compile_commands.json"; }
