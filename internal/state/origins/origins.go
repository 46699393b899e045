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

	"github.com/idiolect/idiolect/schemas"
)

const mostWeight = 100

var (
	authored   = []string{schemas.OriginTeacher, schemas.OriginImported, schemas.OriginMatched, schemas.OriginMined, schemas.OriginRoundTrip}
	mined      = []string{schemas.OriginMined, schemas.OriginRefined}
	augmenting = []string{schemas.OriginTranslated, schemas.OriginCorrection}
	all        = slices.Concat(authored, augmenting, []string{schemas.OriginSynthetic, schemas.OriginRefined})
)

// Authored reports whether a pair's stylized side is the author's own. Only those train a classifier, or are held out.
// An origin that another program has made up counts as imported.
func Authored(origin string) bool {
	return slices.Contains(authored, origin) || !slices.Contains(all, origin)
}

// Mined reports whether mine made a pair, in any round.
func Mined(origin string) bool { return slices.Contains(mined, origin) }

// Entry is the name under which the ledger keeps a pair's revision. Only a teacher's, a matched or an imported pair is the outcome of its sentence.
func Entry(sentenceID, origin string) string {
	if Mined(origin) || origin == schemas.OriginRoundTrip || slices.Contains(augmenting, origin) {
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
	values := map[string]float64{}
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
func (m Mix) Copies(pairs []schemas.Pair) func(schemas.Pair) int {
	draws, counts := map[string][]float64{}, map[string]int{}
	for _, pair := range pairs {
		draws[pair.Origin], counts[pair.Origin] = append(draws[pair.Origin], draw("cap", pair)), counts[pair.Origin]+1
	}
	limits := map[string]float64{}
	for origin, most := range m.Caps {
		limits[origin] = cutoff(draws[origin], int(most))
	}
	if half := (counts[schemas.OriginMatched] + counts[schemas.OriginMined] + counts[schemas.OriginRefined]) / 2; half > 0 {
		uncapped := slices.DeleteFunc(slices.Clone(augmenting), func(origin string) bool { _, capped := m.Caps[origin]; return capped })
		var shared []float64
		for _, origin := range uncapped {
			shared = append(shared, draws[origin]...)
		}
		for _, origin := range uncapped {
			limits[origin] = cutoff(shared, half)
		}
	}
	return func(pair schemas.Pair) int {
		if limit, capped := limits[pair.Origin]; capped && draw("cap", pair) >= limit {
			return 0
		}
		if weight, weighed := m.Weights[pair.Origin]; weighed {
			return int(weight + draw("weight", pair))
		}
		return 1
	}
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
