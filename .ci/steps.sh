# What the scripts in this folder share. They source it.

export CI_STARTED=${CI_STARTED:-$EPOCHSECONDS}
step() { printf '\n== %4d s  %s\n' $((EPOCHSECONDS - CI_STARTED)) "$*"; }

declare -A running

# Usage: start NAME COMMAND... Runs it in the background, in a process group of its own.
start() {
  mkdir -p target/ci
  set -m
  "${@:2}" </dev/null >"target/ci/$1.log" 2>&1 &
  set +m
  running[$1]=$!
  trap abandon EXIT
}

# Usage: finish NAME. Waits for it, shows its output, and fails if it did.
finish() {
  local status=0
  wait "${running[$1]}" || status=$?
  unset "running[$1]"
  cat "target/ci/$1.log"
  return "$status"
}

abandon() {
  for group in "${running[@]}"; do kill -- "-$group" 2>/dev/null || true; done
}
