#!/usr/bin/env bash
# Compares plain and contrastive training of one model for Shakespeare and Malory. The configured teacher modernises Malory.
# Usage: knight.sh FOLDER
set -euo pipefail
data=$1 sentences=${SENTENCES:-274}
export IDIOLECT_HOME=${IDIOLECT_HOME:-bin/quality}
work=$IDIOLECT_HOME-knight
mkdir -p "$work"

# Malory's distinct sentences of 6 to 18 words, from the first book on.
tr -d '\r' <"$data/malory/1251.txt" | sed -n '/^BOOK I$/,/^\*\*\* *END/p' |
  awk -v RS= '!/^(CHAPTER|BOOK)/ { gsub(/\n/, " "); gsub(/[.?!] +/, "&\n"); print }' |
  awk 'NF >= 6 && NF <= 18 && /^[A-Z][a-z][A-Za-z ,;:'\''-]*[.?!] *$/ && !seen[$0]++' >"$work/malory.txt"

awk -v most="$sentences" 'NR % 2 && ++n <= most' "$work/malory.txt" | bin/idiolect ingest - --style modernised --wait \
  --set llm.selection=fixed --set llm.demonstrations=4 --set gate.retry=false
bin/idiolect export pairs --style modernised --format tsv >"$work/pairs.tsv"
awk 'NR == 1 || NR % 4 == 0' "$work/pairs.tsv" >"$work/test.tsv"

# The judge tells the authors apart, so its style_accuracy is the share that it takes for Shakespeare's. No generator sees its sentences.
{
  printf 'neutral\tstylized\n'
  paste <(awk 'NR % 2 == 0' "$work/malory.txt") <(awk -F'\t' 'NR % 10 == 5 && NF == 2 && split($2, w, " ") >= 6 { print $2 }' "$data/shakespeare/train.tsv") |
    awk -F'\t' '$1 && $2'
} | bin/idiolect import pairs - --style authors
bin/idiolect train --style authors --set train.epochs=1

awk 'NR % 4' "$work/pairs.tsv" | bin/idiolect import pairs - --style malory --set train.group=knight
awk 'NR == 1 || NR % 60 == 0' "$data/shakespeare/train.tsv" | bin/idiolect import pairs - --style shakespeare --set train.group=knight
first=$(bin/idiolect train --style malory)

# Each goes on from the same first checkpoint, for one epoch.
for negatives in none authors,masked,beams authors masked beams; do
  contrast=(--set train.contrastive=1 --set train.negatives="$negatives")
  [ "$negatives" != none ] || contrast=()
  bin/idiolect checkpoints promote "$first"
  id=$(bin/idiolect train --style malory --set train.epochs=1 "${contrast[@]}")
  printf '\n== negatives: %s\n' "$negatives"
  common=(--checkpoint "$id" --judged-as authors --metrics nli,style_accuracy)
  bin/idiolect eval "$data/shakespeare/valid.tsv" --limit 200 --style shakespeare "${common[@]}" --metrics bleu
  bin/idiolect eval "$work/test.tsv" --style malory "${common[@]}" --metrics bleu
  # The same sentences in both styles, so that their subject cannot give the author away.
  for style in shakespeare malory; do
    bin/idiolect eval "$data/ood/en.txt" --limit 100 --style "$style" "${common[@]}"
  done
done
