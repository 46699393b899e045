#!/usr/bin/env bash
# Learns authors with the defaults, and writes each one's rewrites of 100 everyday sentences to AUTHOR.txt in the home, to be read.
# Usage: everyday.sh FOLDER
set -euo pipefail
data=$1
export IDIOLECT_HOME=${IDIOLECT_HOME:-bin/quality}

for author in ${AUTHORS:-huck shakespeare austen malory}; do
  case $author in
  huck) corpus=("$data/huck/76.txt") ;;
  malory) corpus=("$data/malory/1251.txt") ;;
  austen) corpus=("$data/austen/1342-0.txt") ;;
  *) corpus=("$data/itda/$author-train.txt" --layout lines) ;;
  esac
  bin/idiolect learn "${corpus[@]}" --style "$author" --sentences "${SENTENCES:-1000}"
  # The defaults were chosen on huck/inputs.txt and on other ninths of the rest, so those lines are left out.
  grep -vFxf "$data/huck/inputs.txt" "$data/ood/en.txt" | awk 'NR % 9 == 3 && ++taken <= 100' >"$IDIOLECT_HOME/everyday.txt"
  bin/idiolect transfer --style "$author" <"$IDIOLECT_HOME/everyday.txt" >"$IDIOLECT_HOME/$author.txt"
  bin/idiolect eval "$IDIOLECT_HOME/everyday.txt" --style "$author" --outputs "$IDIOLECT_HOME/$author.txt" --metrics success,meaning_kept,copy_rate
done
