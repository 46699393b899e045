// Package origins says what a pair's origin means for training.
package origins

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/schemas"
)

const mostWeight, stressedWeight = 100, 4

// Use says what the pairs of an origin may be used for.
type Use struct {
	Authored bool // its stylized side is the author's own. Only such pairs train a classifier, or are held out
	Taught   bool // the teacher wrote its neutral side
	Apart    bool // it is no outcome of a sentence, and the ledger keeps it under a name of its own
	Direct   bool // its stylized side has not come through the sentences topic
	Mined    bool // mine made it, in some round
	Found    bool // both sides were found in corpora, and not written for the pair
	Augments bool // together such pairs are held to half the found ones, unless they have a cap
	Stressed bool // a user has asked for exactly this, so an epoch sees it several times unless it has a weight
}

// uses is the one table of origins.
var uses = map[string]Use{
	schemas.OriginTeacher:    {Authored: true, Taught: true},
	schemas.OriginImported:   {Authored: true, Direct: true},
	schemas.OriginMatched:    {Authored: true, Found: true},
	schemas.OriginMined:      {Authored: true, Apart: true, Direct: true, Mined: true, Found: true},
	schemas.OriginRoundTrip:  {Authored: true, Taught: true, Apart: true, Direct: true},
	schemas.OriginTranslated: {Apart: true, Direct: true, Augments: true},
	schemas.OriginCorrection: {Apart: true, Direct: true, Augments: true},
	schemas.OriginSynthetic:  {Taught: true},
	schemas.OriginForward:    {Apart: true, Direct: true},
	schemas.OriginDistilled:  {Apart: true, Direct: true},
	schemas.OriginEdited:     {Apart: true, Direct: true, Stressed: true},
	schemas.OriginRefined:    {Apart: true, Direct: true, Mined: true, Found: true},
}

// Of returns an origin's use. One that another program has made up counts as the author's.
func Of(origin string) Use {
	if use, known := uses[origin]; known {
		return use
	}
	return Use{Authored: true}
}

// Entry is the name under which the ledger keeps a pair's revision.
func Entry(sentenceID, origin string) string {
	if Of(origin).Apart {
		return origin + "/" + sentenceID
	}
	return sentenceID
}

// Mix weighs and caps origins. The zero value only holds augmentation to half the mined pairs.
type Mix struct {
	Weights map[string]float64 // how many times a pair is seen in an epoch, on average
	Caps    map[string]float64 // the most pairs
}

// ParseMix reads two lists of origin=number.
func ParseMix(weights, caps []string) (m Mix, err error) {
	if m.Weights, err = parse("train.weights", weights, mostWeight); err == nil {
		m.Caps, err = parse("train.caps", caps, math.MaxInt32)
	}
	return m, err
}

func parse(setting string, entries []string, most float64) (map[string]float64, error) {
	values, all := map[string]float64{}, slices.Sorted(maps.Keys(uses))
	for _, entry := range entries {
		origin, number, _ := strings.Cut(entry, "=")
		value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if origin = strings.TrimSpace(origin); err != nil || !(value >= 0 && value <= most) || !slices.Contains(all, origin) {
			return nil, fmt.Errorf("%s has %q: give origin=number, with a number from 0 to %.0f and an origin among %s", setting, entry, most, strings.Join(all, ", "))
		}
		values[origin] = value
	}
	return values, nil
}

// Copies returns a function that says how many times each of the pairs is trained on. A cap or a fraction
// goes by a hash of the pair, so every job prefers the same ones.
func (m Mix) Copies(walk dataset.Walk) (func(schemas.Pair) int, error) {
	draws, found := map[string][]float64{}, 0
	err := walk(func(pair schemas.Pair, _ bool) {
		if _, capped := m.Caps[pair.Origin]; capped || Of(pair.Origin).Augments {
			draws[pair.Origin] = append(draws[pair.Origin], draw("cap", pair))
		}
		if Of(pair.Origin).Found {
			found++
		}
	})
	limits := map[string]float64{}
	var uncapped []string
	var shared []float64
	for origin, own := range draws {
		if most, capped := m.Caps[origin]; capped {
			limits[origin] = cutoff(own, int(most))
		} else if Of(origin).Augments && found/2 > 0 {
			uncapped, shared = append(uncapped, origin), append(shared, own...)
		}
	}
	for _, origin := range uncapped {
		limits[origin] = cutoff(shared, found/2)
	}
	return func(pair schemas.Pair) int {
		if limit, capped := limits[pair.Origin]; capped && draw("cap", pair) >= limit {
			return 0
		}
		if weight, weighed := m.Weights[pair.Origin]; weighed {
			return int(weight + draw("weight", pair))
		} else if Of(pair.Origin).Stressed {
			return stressedWeight
		}
		return 1
	}, err
}

// String is for a checkpoint's lineage.
func (m Mix) String() string {
	var parts []string
	for _, origin := range slices.Sorted(maps.Keys(m.Weights)) {
		parts = append(parts, fmt.Sprintf("%s times %g", origin, m.Weights[origin]))
	}
	for _, origin := range slices.Sorted(maps.Keys(m.Caps)) {
		parts = append(parts, fmt.Sprintf("%s up to %.0f", origin, m.Caps[origin]))
	}
	return cmp.Or(strings.Join(parts, ", "), "even")
}

// draw is from 0 up to 1.
func draw(purpose string, pair schemas.Pair) float64 {
	sum := sha256.Sum256([]byte(purpose + pair.Origin + pair.SentenceID))
	return float64(binary.BigEndian.Uint64(sum[:])>>11) / (1 << 53)
}

// cutoff is what so many of the draws lie under.
func cutoff(draws []float64, most int) float64 {
	if most >= len(draws) {
		return 1
	}
	slices.Sort(draws)
	return draws[most]
}
