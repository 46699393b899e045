#!/usr/bin/env bash
# Learns authors with the defaults, and scores each on everyday sentences beside copying and the teacher.
# Usage: everyday.sh FOLDER
set -euo pipefail
data=$1
export IDIOLECT_HOME=${IDIOLECT_HOME:-bin/quality}

for author in ${AUTHORS:-shakespeare malory trump lyrics austen}; do
  case $author in
  malory) corpus=("$data/malory/1251.txt") ;;
  austen) corpus=("$data/austen/1342-0.txt") ;;
  *) corpus=("$data/itda/$author-train.txt" --layout lines) ;;
  esac
  bin/idiolect learn "${corpus[@]}" --style "$author" --sentences "${SENTENCES:-2000}"
  # The defaults were chosen on every fifth line, so those are left out.
  awk 'NR % 5 != 1' "$data/ood/en.txt" >"$IDIOLECT_HOME/everyday.txt"
  bin/idiolect eval "$IDIOLECT_HOME/everyday.txt" --style "$author" --metrics success,meaning_kept,copy_rate
done
