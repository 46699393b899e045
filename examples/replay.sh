#!/usr/bin/env bash
# Measures the whole stream on human pairs, with a replay teacher in place of an LLM.
# Usage: replay.sh STYLE FOLDER [--set key=value]...   The folder holds train.tsv and valid.tsv.
# If it has forward.tsv too, the teacher answers forward requests from that; otherwise it is asked none.
# PAIRS, if set, takes only so many from the start of train.tsv.
set -euo pipefail
style=$1 data=$2
shift 2
export IDIOLECT_HOME=${IDIOLECT_HOME:-bin/quality}

answers=("$data/train.tsv")
if [[ -f $data/forward.tsv ]]; then answers+=("$data/forward.tsv"); else export IDIOLECT_SYNTHESIZE_FORWARD=0; fi
exec 3< <(exec bin/tools/replayteacher "${answers[@]}")
trap 'kill $!' EXIT
read -r teacher <&3

awk -v most="${PAIRS:-0}" '!most || NR <= most + 1' "$data/train.tsv" |
  bin/idiolect learn - --style "$style" --set train.threshold=0 --set llm.base_url="$teacher" "$@"
bin/idiolect checkpoints list --style "$style"
bin/idiolect eval "$data/valid.tsv" --style "$style"
bin/idiolect eval "$data/valid.tsv" --style "$style" --gate
