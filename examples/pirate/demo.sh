#!/usr/bin/env bash
# Learns the pirate's voice and restyles new sentences. Run it as: make demo
set -euo pipefail
cd "$(dirname "$0")/../.."
corpus=examples/pirate
export IDIOLECT_HOME=${IDIOLECT_HOME:-bin/demo}

echo "Importing the model-written, model-labelled pairs. The other sentences go through the teacher."
bin/idiolect import pairs "$corpus/pairs.tsv" --style pirate
# Half the usual demonstrations, since the local teacher spends most of its time reading them.
bin/idiolect learn "$corpus/sentences.txt" --style pirate --set llm.demonstrations=4

printf '\nNew sentences, restyled:\n'
bin/idiolect transfer --style pirate <"$corpus/try.txt" |
  paste "$corpus/try.txt" - | awk -F'\t' '{ print "  " $1 "\n    -> " $2 }'

printf '\nTry your own:\n  bin/idiolect --home %s transfer --style pirate "Where are my keys?"\n' "$IDIOLECT_HOME"
