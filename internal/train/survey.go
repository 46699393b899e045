package train

import (
	"errors"
	"slices"

	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

// fewestForClassifier is in pairs whose sides differ. A classifier from fewer would reject at random.
const fewestForClassifier = 100

// survey is a job's pairs, after one look at them. It never holds them all.
type survey struct {
	walk   dataset.Walk
	copies func(schemas.Pair) int
	stocks []*stock
}

// stock is what a job keeps of one style's pairs.
type stock struct {
	style        string
	pairs, fresh int
	lessons      int  // the fresh ones that a generator trains on
	given        int  // the author's, whose neutral side is the user's own and no teacher's
	distilled    int  // an adapter's rewrites that are no copies
	retracted    bool // whether one that the served checkpoint has seen is gone
	// The author's, those of them that are never trained on, and those whose sides differ.
	authored, heldOut, differ dataset.Sample[schemas.Pair]
}

// lessons are a generator's pairs. The earlier ones, which its starting weights have seen, are mixed in against forgetting.
type lessons struct {
	walk    dataset.Walk
	heldOut []schemas.Pair
}

// newSurvey gives distilled pairs only to a compact student.
func newSurvey(walk dataset.Walk, retractions []schemas.Pair, styles []string, mix origins.Mix, compact bool) (s survey, err error) {
	s.walk = walk
	copies, err := mix.Copies(walk)
	if err != nil {
		return s, err
	}
	s.copies = func(pair schemas.Pair) int {
		if pair.Origin == schemas.OriginDistilled && (!compact || prose.Same(pair.Neutral, pair.Stylized)) {
			return 0
		}
		return copies(pair)
	}
	of, all := map[string]*stock{}, 0
	for _, style := range styles {
		of[style] = &stock{style: style, retracted: slices.ContainsFunc(retractions, func(r schemas.Pair) bool { return r.Style == style })}
		s.stocks = append(s.stocks, of[style])
	}
	err = walk(func(pair schemas.Pair, earlier bool) {
		if own := of[pair.Style]; own != nil {
			own.add(pair, earlier, s.copies(pair) > 0)
			all++
		}
	})
	if err == nil && all == 0 {
		err = errors.New("there are no pairs to train on: ingest sentences or import pairs first")
	}
	return s, err
}

func (s *stock) add(pair schemas.Pair, earlier, used bool) {
	if s.pairs++; !earlier {
		s.fresh++
	}
	if pair.Origin == schemas.OriginDistilled && used {
		s.distilled++
	}
	if heldOut(pair) {
		s.heldOut.Add(pair)
	} else if !earlier && used {
		s.lessons++
	}
	if use := origins.Of(pair.Origin); use.Authored {
		if s.authored.Add(pair); !use.Taught {
			s.given++
		}
		if !prose.Same(pair.Neutral, pair.Stylized) {
			s.differ.Add(pair)
		}
	}
}

func heldOut(pair schemas.Pair) bool {
	return prose.HeldOut(pair.Stylized) && origins.Of(pair.Origin).Authored
}

func (s *stock) suitsClassifier() bool {
	return s.differ.Given >= fewestForClassifier && slices.ContainsFunc(s.differ.Items, heldOut)
}

// ownInputs reports a style whose pairs mostly show what it is to be given, which need not be everyday sentences.
func (s *stock) ownInputs() bool { return 2*s.given > s.authored.Given }

// lessons takes every pair as new for a generator that starts afresh, and where training was demanded with nothing new.
func (s survey) lessons(afresh bool) (l lessons) {
	fresh := 0
	for _, own := range s.stocks {
		fresh, l.heldOut = fresh+own.lessons, append(l.heldOut, own.heldOut.Items...)
	}
	l.walk = func(visit func(schemas.Pair, bool)) error {
		return s.walk(func(pair schemas.Pair, earlier bool) {
			if !heldOut(pair) {
				for range s.copies(pair) {
					visit(pair, earlier && !afresh && fresh > 0)
				}
			}
		})
	}
	return l
}
