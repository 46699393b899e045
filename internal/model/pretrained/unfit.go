package pretrained

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/inference/tokenizer"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

const (
	mostUnknown = 0.1 // of a corpus's letters
	mostTokens  = 1.8 // for each letter; a vocabulary that needs more spells the script in bytes
)

// Unfit says why a style's base cannot learn to write some of its text, or nothing if it can. It needs no Python.
func (m *Models) Unfit(ctx context.Context, style schemas.Style, texts []string) (string, error) {
	base := groups.NextBase(schemas.Checkpoint{}, style)
	dir, err := m.Cache.Model(ctx, base, assets.Vocabulary)
	if err != nil {
		return "", err
	}
	spell, err := speller(dir)
	if err != nil {
		return "", err
	}
	var letters, unknown, tokens float64
	for _, r := range prose.Letters(strings.Join(texts, "")) {
		n := spell(r)
		if letters, tokens = letters+1, tokens+float64(n); n == 0 {
			unknown++
		}
	}
	problem := fmt.Sprintf("lacks %.0f%% of the letters", 100*unknown/letters)
	switch {
	case tokens > mostTokens*letters:
		problem = "has only bytes for the script"
	case unknown <= mostUnknown*letters || style.ExtendVocabulary:
		return "", nil
	}
	return fmt.Sprintf("the base model %s %s of style %s, so no teacher is paid for it: give a train.base that can write its language, "+
		"or a T5 one with train.extend_vocabulary=true", base, problem, style.Name), nil
}

// speller gives the tokens that a letter takes within a word, or 0 if the vocabulary lacks it.
func speller(dir string) (func(rune) int, error) {
	tok, err := tokenizer.Load(filepath.Join(dir, "tokenizer.json"))
	if errors.Is(err, fs.ErrNotExist) {
		data, err := os.ReadFile(filepath.Join(dir, "vocab.txt"))
		pieces := string(data)
		return func(r rune) int { return min(1, strings.Index(pieces, "\n"+string(r)+"\n")+1) }, err
	} else if err != nil {
		return nil, err
	}
	unknown, has := tok.Unknown()
	return func(r rune) int {
		ids := tok.EncodePlain(string(r))
		if !has {
			return len(ids)
		} else if slices.Contains(ids, unknown) {
			return 0
		}
		return min(1, len(ids)) // it may have added the mark that starts a word
	}, nil
}
