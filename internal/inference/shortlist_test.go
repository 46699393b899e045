package inference

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/idiolect/idiolect/internal/inference/tokenizer"
	"github.com/idiolect/idiolect/internal/testkit"
)

func TestASentenceBringsItsOwnTokensAndTheirKin(t *testing.T) {
	tok, err := tokenizer.Load(filepath.Join(testkit.Vocabulary(t, testkit.BART), "tokenizer.json"))
	check(t, err)
	listed := slices.Sorted(slices.Values(tok.EncodePlain(" the.")))
	extra := newShortlist(listed, tok).extra(tok.Encode("Sailors painted the Orinoco."))
	for text, wanted := range map[string]bool{"Sailors painted Orinoco": true, " paint": true, " Paint": true, "The": true, " the": false, " river": false} {
		for _, token := range tok.EncodePlain(text) {
			if slices.Contains(extra, token) != wanted {
				t.Errorf("token %d of %q: among the extra ones is %v", token, text, !wanted)
			}
		}
	}
}
