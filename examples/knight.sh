#!/usr/bin/env bash
# Compares plain and contrastive training of one model for Shakespeare and Malory. The configured teacher modernises Malory.
# Usage: knight.sh FOLDER   NEGATIVES, if set, lists the values of train.negatives to try.
set -euo pipefail
data=$1
export IDIOLECT_HOME=${IDIOLECT_HOME:-bin/quality} IDIOLECT_TRAIN_BASE=google-t5/t5-small
work=$IDIOLECT_HOME-knight
mkdir -p "$work"

# Malory's distinct sentences of 6 to 18 words, from each volume's first book on.
cat "$data"/malory/125[12].txt | tr -d '\r' | sed -n '/^BOOK [IX]$/,/^\*\*\* *END/p' |
  awk -v RS= '!/^(CHAPTER|BOOK)/ { gsub(/\n/, " "); gsub(/[.?!] +/, "&\n"); print }' |
  awk 'NF >= 6 && NF <= 18 && /^[A-Z][a-z][A-Za-z ,;:'\''-]*[.?!] *$/ && !seen[$0]++' >"$work/malory.txt"

awk 'NR % 3' "$work/malory.txt" | bin/idiolect ingest - --layout lines --style modernised --wait --set train.threshold=0
bin/idiolect export pairs --style modernised --format tsv | cut -f1,2 >"$work/pairs.tsv"
awk 'NR == 1 || NR % 10 == 0' "$work/pairs.tsv" >"$work/test.tsv"

# The judge tells the authors apart, so its style_accuracy is the share that it takes for Shakespeare's. No generator sees its sentences.
{
  printf 'neutral\tstylized\n'
  paste <(awk 'NR % 3 == 0' "$work/malory.txt") <(awk -F'\t' 'NR % 8 == 4 && NF == 2 && split($2, w, " ") >= 6 { print $2 }' "$data/shakespeare/train.tsv") |
    awk -F'\t' '$1 && $2'
} | bin/idiolect import pairs - --style authors
bin/idiolect train --style authors --set train.epochs=1

awk 'NR % 10' "$work/pairs.tsv" | bin/idiolect import pairs - --style knight-malory --set train.group=knight
awk 'NR == 1 || NR % 8 == 0' "$data/shakespeare/train.tsv" | bin/idiolect import pairs - --style knight-bard --set train.group=knight
first=$(bin/idiolect train --style knight-malory)

# Each goes on from the same first checkpoint, for one epoch.
for negatives in none ${NEGATIVES:-authors,masked,beams}; do
  contrast=(--set train.contrastive=1 --set train.negatives="$negatives")
  [ "$negatives" != none ] || contrast=()
  bin/idiolect checkpoints promote "$first"
  id=$(bin/idiolect train --style knight-malory --set train.epochs=1 --set promote.confidence=1 "${contrast[@]}")
  printf '\n== negatives: %s\n' "$negatives"
  common=(--checkpoint "$id" --judged-as authors --metrics nli,style_accuracy)
  bin/idiolect eval "$data/shakespeare/valid.tsv" --limit 600 --style knight-bard "${common[@]}" --metrics bleu
  bin/idiolect eval "$work/test.tsv" --style knight-malory "${common[@]}" --metrics bleu
  # The same sentences in both styles, so that their subject cannot give the author away.
  for style in knight-bard knight-malory; do
    bin/idiolect eval "$data/ood/en.txt" --limit 500 --style "$style" "${common[@]}"
  done
done
