#!/usr/bin/env bash
# lint.sh [--all]: checks the format of what differs from the branch main, and lints it; or of all code.
# Every check runs, whatever the earlier ones found.
# shellcheck source=tools/scripts/common.sh
. "$(dirname -- "$(readlink -f -- "$0")")/common.sh"
cd "$root"

[[ $* == --all || $# == 0 ]] || fail "the only option is --all"
git rev-parse --git-dir >/dev/null || fail "linting needs a clone"
base= # the commit to compare with; empty for all code
if (($# == 0)); then
  base=$(git merge-base main HEAD) || fail "there is no branch main to compare with; use --all"
  # New settings bear on every file.
  git diff --quiet "$base" -- .clang-format .clang-tidy pyproject.toml tools/scripts/lint-requirements.txt || base=
fi
failed=()

# files_to_check PATTERN...: those that git does not ignore, each ended by a zero byte.
files_to_check() {
  git ls-files -z --others --exclude-standard -- "$@"
  if [[ -n $base ]]; then git diff -z --name-only "$base" -- "$@"; else git ls-files -z -- "$@"; fi
}

# check COMMAND... -- PATTERN...
check() {
  local command=() files=() file
  while [[ $1 != -- ]]; do
    command+=("$1")
    shift
  done
  while IFS= read -rd '' file; do
    [[ ! -f $file ]] || files+=("$file")
  done < <(files_to_check "${@:2}")
  [[ -n $base ]] || ((${#files[@]} > 0)) || fail "git lists no file like ${*:2}"
  ((${#files[@]} > 0)) || return 0
  echo "-- ${command[*]}"
  "${command[@]}" "${files[@]}" || failed+=("${command[0]##*/}")
}

install_packages lint
install_python_packages tools/scripts/lint-requirements.txt
configure_tests
# The header that idlc writes.
is_configured build -DNAVFORGE_ROS=OFF || make_targets build navforge_ros_messages

check clang-format-19 --dry-run --Werror -- '*.c' '*.h' '*.cpp' '*.hpp' '*.cu' '*.cuh'
check .venv/bin/ruff format --check -- '*.py' '*.pyi'
check .venv/bin/ruff check -- '*.py' '*.pyi'
check tools/scripts/tidy.py --jobs "$(job_count)" -- '*.cpp' '*.hpp' '*.cu' '*.cuh'
# A change in one script can be a fault in another, and these two are quick, so they always see all.
base=
check shellcheck --external-sources -- '*.sh' .ci/run
check .venv/bin/mypy -- '*.py' '*.pyi' ':!tests'
((${#failed[@]} == 0)) || fail "findings from ${failed[*]}"
