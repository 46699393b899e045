#!/usr/bin/env bash
# Mines and refines pairs without a teacher: Shakespeare by both refiners, then informal Filipino into that of the news.
# Usage: imat.sh FOLDER
set -euo pipefail
data=$1
export IDIOLECT_HOME=${IDIOLECT_HOME:-bin/quality} IDIOLECT_TRAIN_EPOCHS=${IDIOLECT_TRAIN_EPOCHS:-3} IDIOLECT_TRAIN_BASE=google-t5/t5-small

# side prints one column of the first 1,500 pairs, sorted, without a third of them.
side() { awk -F'\t' -v column="$1" 'NR > 1 && NR <= 1501 && NR % 3 != column { print $column }' "$data/shakespeare/train.tsv" | sort; }

for refiner in joint wmd; do
  printf '\n== %s\n' "$refiner"
  bin/idiolect mine --neutral <(side 1) --stylized <(side 2) --style "$refiner" --refine "$refiner" --layout lines
done

printf '\n== Filipino\n'
export IDIOLECT_STYLE_LANGUAGE=fil
bin/idiolect import corrections "$data/filipino/corrections.tsv" --column noisy,corrected --style formal
awk 'NR % 50' "$data/filipino/informal.txt" |
  bin/idiolect mine --neutral - --stylized "$data/filipino/news.txt" --style formal --iterations 2 --refine wmd # too few match for a classifier
awk 'NR % 50 == 0' "$data/filipino/informal.txt" | bin/idiolect eval - --style formal
awk 'NR % 1000 == 0' "$data/filipino/informal.txt" | bin/idiolect transfer --style formal
