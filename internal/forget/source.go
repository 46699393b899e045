package forget

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/pairs"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// noFolder tells a source that was stored without its folder from a namesake.
const noFolder = "@/"

// sources are all that a style's records name, in order.
type sources []string

func (s sources) String() string { return strings.Join(s, ", ") }

func (svc *Service) sources(ctx context.Context, style string) (sources, error) {
	found := map[string]bool{}
	note := func(own, place string) error {
		if own == style && place != "" {
			found[pairs.FileOf(place)] = true
		}
		return nil
	}
	err := errors.Join(
		topics.Sentences.Scan(ctx, svc.Kafka, func(s schemas.Sentence, _ streams.Record) error { return note(s.Style, s.Source) }),
		topics.Pairs.Scan(ctx, svc.Kafka, func(p schemas.Pair, _ streams.Record) error { return note(p.Style, p.Source) }))
	return slices.Sorted(maps.Keys(found)), err
}

// find takes a file's name, its path, or a source as it is stored. A path never means a namesake in another folder.
func (s sources) find(name string) (source string, had bool, _ error) {
	base := filepath.Base(name)
	matches := slices.DeleteFunc(slices.Clone(s), func(known string) bool {
		switch {
		case name == base:
			return path.Base(known) != base
		case slices.Contains(s, name):
			return known != name
		}
		return known != base && known != corpus.FileSource(name)
	})
	switch {
	case name == "":
		return "", len(s) > 0, nil
	case len(matches) == 0:
		return name, false, nil
	case len(matches) == 1:
		return matches[0], true, nil
	}
	if i := slices.Index(matches, base); i >= 0 {
		matches[i] = noFolder + base
	}
	return "", false, fmt.Errorf("%s could be any of %s: name one of those", name, matches)
}

// hashed names a source in what outlasts its erasure.
func hashed(source string) string {
	if source == "" {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(source)))
}
