#!/usr/bin/env bash
# gpu-check.sh [FOLDER]: does all that needs a GPU, within five minutes, in a pack or a built checkout. It writes
# gpu-check.json, gpu-check.md and each check's log into the folder, and goes on past a failure.
# It needs only bash, coreutils and awk, as the host may have nothing else.
set -uo pipefail

here=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd -P)
root=${here%/*/*}
if [[ -x $root/bin/navforge ]]; then built=$root program=$root/bin/navforge; else built=$root/build program=$root/build/navforge; fi
program=${NAVFORGE_PROGRAM:-$program}
out=${1:-gpu-check}
[[ -x $program ]] || { echo "gpu-check.sh: error: $program is not there; build navforge first" >&2 && exit 2; }
mkdir -p -- "$out" && out=$(CDPATH='' cd -- "$out" && pwd -P) && scratch=$(mktemp -d) || exit 2
trap 'rm -rf -- "$scratch"' EXIT

readonly deadline_s=285 not_run=77
scale=${NAVFORGE_CHECK_SCALE:-1} # of the examples' and the benchmark's durations
json_rows=() table_rows=() failures=0

json_text() {
  local text=${1//\\/\\\\}
  text=${text//\"/\\\"}
  printf '"%s"' "$(printf %s "$text" | LC_ALL=C tr -c '[:print:]' ' ')"
}

# record NAME RESULT SECONDS DETAIL
record() {
  json_rows+=("{\"name\": \"$1\", \"result\": \"$2\", \"seconds\": $3, \"detail\": $(json_text "$4")}")
  table_rows+=("| $1 | $2 | ${4//|/\\|} |")
  [[ $2 != failed ]] || failures=$((failures + 1))
  printf '%-28s %-8s %s\n' "$1" "$2" "$4"
}

# check NAME MOST_SECONDS COMMAND...: the command's last line of output is the detail.
check() {
  local name=$1 limit_s=$2 log=$out/${1//[^a-zA-Z0-9_]/-}.log started=$SECONDS status result detail
  ((limit_s <= deadline_s - SECONDS)) || limit_s=$((deadline_s - SECONDS))
  if [[ -n $why_none && $name != selftest ]]; then
    record "$name" "not run" 0 "$why_none"
    return
  elif ((limit_s < 1)); then
    record "$name" "not run" 0 "the five minutes were over"
    return
  fi
  timeout --kill-after=3 "$limit_s" bash -c '"$@"' check "${@:3}" >"$log" 2>&1 </dev/null
  status=$?
  detail=$(tail -n 1 -- "$log")
  case $status in
    0) result=passed ;;
    "$not_run") result="not run" ;;
    124 | 137) result=failed detail="it took over $limit_s s" ;;
    *) result=failed ;;
  esac
  record "$name" "$result" $((SECONDS - started)) "$detail"
}

selftest() {
  local report status
  report=$(navforge selftest 2>&1)
  status=$?
  echo "$report"
  # The last line sums it up.
  grep -m 1 '^  ' <<<"$report" || echo "$(grep -c ' ok: ' <<<"$report") backends give the reference's bytes"
  return $status
}

same_bytes() {
  local backend seconds
  seconds=$(awk "BEGIN { print 2 * $scale }")
  for backend in cpu cuda:all; do
    "$program" run "$1" -o "$scratch/run" --to "$seconds" --backend $backend --force --quiet || return
    (cd "$scratch/run" && rm manifest.json && sha256sum -- *) >"$scratch/$backend.sums" || return
    rm -r -- "$scratch/run"
  done
  cat -- "$scratch"/{cpu,cuda:all}.sums
  [[ $(<"$scratch/cpu.sums") == "$(<"$scratch/cuda:all.sums")" ]] || { echo "the files differ from the CPU's" && return 1; }
  echo "$seconds s have the CPU's bytes"
}

receive() {
  local backend
  "$program" run "$root/examples/drive.json" -o "$scratch/if" --to 0.2 --backend cpu --quiet || return
  for backend in cpu cuda; do
    navforge receive "$scratch/if" -o "$scratch/$backend" --backend $backend --quiet >"$scratch/said" 2>&1 || {
      cat "$scratch/said"
      grep -q 'cuFFT cannot be opened' "$scratch/said" && return 77
      return 1
    }
  done
  [[ $(<"$scratch/cpu/acquisition.csv") == "$(<"$scratch/cuda/acquisition.csv")" ]] || { echo "the acquisitions differ" && return 1; }
  echo "the search acquires what the CPU's does"
}

benchmark() {
  "$program" bench --gpu --json --repeats 1 --scale "$scale" >"$scratch/bench" || return
  mv -- "$scratch/bench" "$scratch/bench.json"
  echo "the figures are below"
}

framework() {
  command -v python3 >/dev/null || { echo "python3 is not installed" && return 77; }
  PYTHONPATH=$built/python${PYTHONPATH:+:$PYTHONPATH} python3 "$here/gpu_frameworks.py" "$1"
}

sanitize() {
  local sanitizer status
  sanitizer=$(PATH=$PATH:/usr/local/cuda/bin command -v compute-sanitizer) || { echo "compute-sanitizer is not installed" && return 77; }
  "$sanitizer" --tool "$1" --error-exitcode 1 "$program" selftest 2>&1 | tee "$scratch/sanitizer"
  status=${PIPESTATUS[0]}
  # It cannot attach in some containers, or to a GPU that is newer than it is.
  grep -m 1 -iE 'not supported|failed to initiali[sz]e|unable to|before first instrumented' "$scratch/sanitizer" && return 77
  return "$status"
}

write_results() {
  local IFS=$'\n' bench=null rows
  [[ ! -f $scratch/bench.json ]] || bench=$(<"$scratch/bench.json")
  rows=$(printf '    %s,\n' "${json_rows[@]}")
  printf '{\n  "version": %s,\n  "gpus": %s,\n  "seconds": %d,\n  "checks": [\n%s\n  ],\n  "bench": %s\n}\n' \
    "$(json_text "$("$program" --version)")" "$(json_text "$gpus")" "$SECONDS" "${rows%,}" "$bench" >"$out/gpu-check.json"
  {
    printf '%s\n\n| Check | Result | Detail |\n| --- | --- | --- |\n%s\n' "$gpus" "${table_rows[*]}"
    [[ $bench == null ]] || awk -F '"' '
      BEGIN { print "\n| Case | Figure | Value |\n| --- | --- | --- |" }
      /^    "/ { name = $2 }
      /^        "/ { printf "| `%s` | %s | %.3g |\n", name, $2, substr($3, 2) }' <<<"$bench"
  } >"$out/gpu-check.md"
}

# cuFFT comes with the toolkit, and with the wheels of PyTorch and CuPy.
sites=$(python3 -c 'import site; print(*site.getsitepackages(), sep="\n")' 2>/dev/null)
while IFS= read -r site; do
  for library in /usr/local/cuda/lib64/libcufft.so.* "$site"/nvidia/*/lib/libcufft.so.*; do
    [[ ! -f $library ]] || ln -sf -- "$library" "$scratch/"
  done
done <<<"$sites"

# Only navforge gets that path, as a framework must keep its own libraries.
navforge() { LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$scratch "$program" "$@"; }

export program root built here scratch scale
export -f navforge selftest same_bytes receive benchmark framework sanitize

gpus=$(timeout 30 "$program" gpus 2>&1)
echo "$gpus"
why_none=
[[ $gpus == "GPU 0:"* ]] || why_none="there is no GPU${gpus#GPU: none}"

# The most telling come first, in case the time runs out.
check selftest 90 selftest
for example in "$root"/examples/*.json; do check "bytes of ${example##*/}" 30 same_bytes "$example"; done
check "receiver's search" 40 receive
check bench 100 benchmark
check PyTorch 45 framework torch
check CuPy 45 framework cupy
for tool in memcheck racecheck synccheck; do check "compute-sanitizer $tool" 45 sanitize $tool; done

write_results
echo "Wrote gpu-check.json and gpu-check.md to $out, with $failures failed."
((failures == 0))
