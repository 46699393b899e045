#!/usr/bin/env bash
# Measures the whole stream on human pairs, with a replay teacher in place of an LLM.
# Run it as: make shakespeare DATA=folder-with-train.tsv-and-valid.tsv
set -euo pipefail
data=${1:?give DATA, the folder that holds train.tsv and valid.tsv}
work=bin/shakespeare
export IDIOLECT_HOME=$work/home
mkdir -p "$work"

exec 3< <(exec bin/tools/replayteacher "$data/train.tsv")
trap 'kill $!' EXIT
read -r teacher <&3

bin/idiolect learn "$data/train.tsv" --style bard --set llm.base_url="$teacher"
bin/idiolect status

tail -n +2 "$data/valid.tsv" | cut -f1 >"$work/inputs.txt"
tail -n +2 "$data/valid.tsv" | cut -f2 >"$work/references.txt"
bleu() { bin/tools/python/bin/sacrebleu "$work/references.txt" --lowercase --force --score-only --width 2; }
echo "BLEU, copying the input: $(bleu <"$work/inputs.txt")"
echo "BLEU, as served:         $(bin/idiolect transfer --style bard <"$work/inputs.txt" | bleu)"
echo "BLEU, with 4 beams:      $(bin/idiolect transfer --style bard --beams 4 <"$work/inputs.txt" | bleu)"
