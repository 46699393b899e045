#!/usr/bin/env bash
# Compares students whose pairs the teacher made in different ways, from the same sentences.
# Usage: teacher.sh FOLDER   STEPS, if set, takes only some. All need judge, and roundtrip and synthesis need shared.
set -euo pipefail
data=$1
export IDIOLECT_HOME=${IDIOLECT_HOME:-bin/quality} IDIOLECT_TRAIN_BASE=google-t5/t5-small

score() {
  local common=(--judged-as bard-judge --metrics success,meaning_kept,style_accuracy,copy_rate "$@")
  bin/idiolect eval "$data/shakespeare/valid.tsv" --limit 600 --metrics bleu "${common[@]}"
  bin/idiolect eval "$data/ood/en.txt" --limit 500 "${common[@]}"
}

for step in ${STEPS:-judge shared fixed nearest roundtrip synthesis}; do
  printf '\n== %s\n' "$step"
  case $step in
  judge) # It learns from human pairs, so it favours no student.
    head -n 4001 "$data/shakespeare/train.tsv" | bin/idiolect import pairs - --style bard-judge
    bin/idiolect train --style bard-judge --set train.epochs=1
    ;;
  roundtrip)
    for kind in pairs rejected; do
      bin/idiolect export "$kind" --style bard-shared --format tsv | awk -F'\t' 'NR > 1 && $4 !~ /^synthesis:/ { print $2 }'
    done | bin/idiolect roundtrip - --layout lines --style bard-roundtrip --pivot fr
    bin/idiolect train --style bard-roundtrip
    score --style bard-roundtrip
    ;;
  synthesis)
    bin/idiolect synthesize --style bard-shared --set synthesize.target="${SYNTHETIC:-1000}"
    score --style bard-shared --checkpoint "$(bin/idiolect train --style bard-shared --set promote.confidence=1)"
    ;;
  *)
    bin/idiolect learn "$data/itda/shakespeare-train.txt" --layout lines --style "bard-$step" --sentences "${SENTENCES:-2000}" \
      --set llm.selection="$step"
    score --style "bard-$step"
    ;;
  esac
done
