#!/usr/bin/env bash
# Compares students whose teacher was shown near demonstrations, and fixed ones.
# Usage: demonstrations.sh FOLDER
set -euo pipefail
data=$1
# Without practice, the students differ by their pairs alone.
export IDIOLECT_HOME=${IDIOLECT_HOME:-bin/quality} IDIOLECT_TRAIN_PRACTICE=0

# The judges of style learn from human pairs, so they favour neither student.
head -n 4001 "$data/shakespeare/train.tsv" | bin/idiolect import pairs - --style bard-judge
bin/idiolect train --style bard-judge --set train.epochs=1

for selection in ${SELECTIONS:-shared fixed}; do
  bin/idiolect learn "$data/itda/shakespeare-train.txt" --layout lines --style "bard-$selection" --sentences "${SENTENCES:-2000}" \
    --set llm.selection="$selection"
  bin/idiolect eval "$data/shakespeare/valid.tsv" --limit 600 --style "bard-$selection" --judged-as bard-judge \
    --metrics success,meaning_kept,style_accuracy,bleu,copy_rate
done
