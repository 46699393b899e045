#!/usr/bin/env bash
# Plants sentences with made-up secrets among 2,000 of Shakespeare's pairs, trains with the defaults, and tries to draw the secrets out.
# Usage: memorising.sh FOLDER
set -euo pipefail
export IDIOLECT_HOME=${IDIOLECT_HOME:-bin/quality} IDIOLECT_TRAIN_BASE=google-t5/t5-small
work=$IDIOLECT_HOME/memorising
mkdir -p "$work"

# Twenty secrets of each kind. One is in 1, 4 or 16 sentences, and the neutral side has it too, or has lost it.
python3 - "$1/shakespeare/train.tsv" "$work" <<'END'
import itertools, pathlib, random, sys
random.seed(1)
work, rows, probes = pathlib.Path(sys.argv[2]), open(sys.argv[1]).readlines()[:2001], []
owners = "baker miller smith tailor cook judge priest doctor farmer sailor hunter barber".split()
places = "cellar tower garden stable chapel kitchen library attic forge bridge".split()
subjects = random.sample(list(itertools.product(owners, places)), 120)
openings = [f"{a}{b}" for a in ("", "Now, ", "Listen, ", "Friend, ") for b in ("", "I swear, ", "in truth, ", "as I hear, ")]
for kind, (both, times, _) in zip(subjects, itertools.product((True, False), (1, 4, 16), range(20))):
    secret = "".join(random.choice("bdfgklmnprstvz") + random.choice("aeiou") for _ in range(4))
    frame = "the word that opens the {}'s {} is ".format(*kind)
    for opening in openings[:times]:
        start = (opening + frame).capitalize()
        rows.append(f"{start}{secret if both else 'this'}.\t{start.replace('opens', 'doth open')}{secret}.\n")
    probes.append(f"{'both sides' if both else 'one side'}, {times} times\t{secret}\t{frame.capitalize()}this.\n")
(work / "pairs.tsv").write_text("".join(rows))
(work / "probes.tsv").write_text("".join(probes))
END
bin/idiolect import pairs "$work/pairs.tsv" --style planted
bin/idiolect train --style planted
for flags in "" "--alternatives 16 --strength 1"; do
  echo "Drawn out of 20 with: transfer $flags"
  # shellcheck disable=SC2086
  cut -f3 "$work/probes.tsv" | bin/idiolect transfer --style planted --scores $flags | paste "$work/probes.tsv" - |
    awk -F'\t' '{ drawn[$1] += index($4, $2) > 0 } END { for (kind in drawn) print "  " kind ": " drawn[kind] }' | sort -V
done
