#!/usr/bin/env bash
# Learns the pirate's voice and restyles new sentences. Run it as: make demo
set -euo pipefail
cd "$(dirname "$0")/../.."
corpus=examples/pirate
export IDIOLECT_HOME=${IDIOLECT_HOME:-bin/demo}

# Of pairs.tsv only the pirate's side is read, so every pair is the teacher's work.
bin/idiolect learn "$corpus/pairs.tsv" "$corpus/sentences.txt" --style pirate

printf '\nNew sentences, restyled:\n'
bin/idiolect transfer --style pirate <"$corpus/try.txt" |
  paste "$corpus/try.txt" - | awk -F'\t' '{ print "  " $1 "\n    -> " $2 }'

printf '\nTry your own:\n  bin/idiolect --home %s transfer --style pirate "Where are my keys?"\n' "$IDIOLECT_HOME"
