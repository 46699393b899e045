#!/usr/bin/env bash
# Tries the parts of the method on a small sample, with the configured teacher.
# Usage: teacher.sh FOLDER
set -euo pipefail
data=$1 sentences=${SENTENCES:-160}
export IDIOLECT_HOME=${IDIOLECT_HOME:-bin/quality}
export IDIOLECT_LLM_DEMONSTRATIONS=${IDIOLECT_LLM_DEMONSTRATIONS:-4} IDIOLECT_LLM_SELECTION=nearest IDIOLECT_LLM_PACK=1

# sample prints so many evenly spaced lines of one of the ITDA corpora.
sample() { awk -v every=$(($(wc -l <"$data/itda/$1-train.txt") / $2)) -v most="$2" 'NR % every == 0 && ++n <= most' "$data/itda/$1-train.txt"; }

score() {
  local common=(--limit 50 --judged-as judge --metrics style_accuracy,style_change,copy_rate,nli --style "$@")
  printf '\n== %s, in and out of distribution\n' "$1"
  bin/idiolect eval "$data/shakespeare/valid.tsv" "${common[@]}" --metrics bleu,joint
  bin/idiolect eval "$data/ood/en.txt" "${common[@]}"
}

# Every output is judged by one classifier, which learns from human pairs.
awk 'NR == 1 || NR % 12 == 0' "$data/shakespeare/train.tsv" | bin/idiolect import pairs - --style judge
bin/idiolect train --style judge --set train.epochs=1

# Without second tries, the gate's pass rate is that of the first answers.
for selection in nearest fixed; do
  sample shakespeare "$sentences" | bin/idiolect learn - --style "$selection" --set llm.selection="$selection" --set gate.retry=false
done
sample shakespeare $((sentences / 4)) | bin/idiolect ingest - --style packed --wait --set llm.pack=8 --set gate.retry=false

bin/idiolect synthesize --style fixed --set synthesize.target=$((sentences / 5)) --set llm.selection=fixed
# A style of its own, so that this model too starts from the base.
bin/idiolect export pairs --style fixed | bin/idiolect import pairs - --style grown
bin/idiolect train --style grown

score nearest --forward
score fixed
score grown

for corpus in trump lyrics hlm; do
  sample "$corpus" 6 | bin/idiolect ingest - --style "$corpus" --layout lines --wait
done
bin/idiolect status
