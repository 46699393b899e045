package restyle

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/inference/tokenizer"
	"github.com/idiolect/idiolect/internal/testkit"
)

// scripted is a stand-in engine. After an output that ends in a key, it offers that key's words, the first as the likeliest.
// Anywhere else it is sure of the source's next token, or of the end.
type scripted struct {
	Engine
	codec
	offers map[string][]offer
}

type offer struct {
	word    string
	logProb float32
}

func (s scripted) token(word string) int64 { return s.tokenizer.EncodePlain(word)[0] }

func (s scripted) Walk(_ context.Context, sources [][]int64, guides []inference.Guide) error {
	for i, source := range sources {
		for output, done := []int64(nil), false; !done; {
			next := inference.Next{Tokens: []int64{s.EOSID}, LogProbs: []float32{0}}
			if len(output) == 0 {
				next.Tokens[0] = source[0]
			} else if at := slices.Index(source, output[len(output)-1]); at >= 0 && at+1 < len(source) {
				next.Tokens[0] = source[at+1]
			}
			for ending, offers := range s.offers {
				if strings.HasSuffix(s.tokenizer.Decode(output), ending) {
					next = inference.Next{}
					for _, o := range offers {
						next.Tokens, next.LogProbs = append(next.Tokens, s.token(o.word)), append(next.LogProbs, o.logProb)
					}
				}
			}
			var kept int
			var token int64
			kept, token, done = guides[i](next)
			output = append(output[:kept], token)
		}
	}
	return nil
}

func TestADetourChangesOnlyWhatIsPlausibleAndTheAuthors(t *testing.T) {
	tok, err := tokenizer.Load(filepath.Join(testkit.Vocabulary(t, "HuggingFaceTB/SmolLM2-135M-Instruct"), "tokenizer.json"))
	check(t, err)
	engine := scripted{codec: codec{inference.Manifest{EOSID: 2, Odds: map[string]map[int64]float32{"": {}}}, tok}}
	for word, odds := range map[string]float32{" upon": 2, " thy": 3, " fair": 1, " On": 2, ";": 2, " table": 0.2, " up": 2, " SH": 2} {
		engine.Odds[""][engine.token(word)] = odds
	}
	const source = "She put your cup on a shelf by the door."
	for name, c := range map[string]struct {
		offers map[string][]offer
		want   []string
	}{
		"the rest is the source's": {
			map[string][]offer{" cup": {{" on", 0}, {" upon", -3}}, " upon": {{" a", 0}}},
			[]string{"She put your cup upon a shelf by the door."},
		},
		"it is held to the source": {
			map[string][]offer{" cup": {{" on", 0}, {" upon", -1}}, " upon": {{" a", 0}}, " upon a": {{" table", -0.3}, {" shelf", -1.5}}},
			[]string{"She put your cup upon a shelf by the door."},
		},
		"it may end the sentence": {
			map[string][]offer{" the": {{" door", 0}, {" fair", -1}}, " fair": {{" door", 0}}},
			[]string{"She put your cup on a shelf by the fair door."},
		},
		"sure ones are also taken together": {
			map[string][]offer{" put": {{" your", 0}, {" thy", -1}}, " thy": {{" cup", 0}}, " the": {{" door", 0}, {" fair", -1}}, " fair": {{" door", 0}}},
			[]string{"She put thy cup on a shelf by the fair door.", "She put thy cup on a shelf by the door.", "She put your cup on a shelf by the fair door."},
		},
		"a doubtful one stays alone": {
			map[string][]offer{" put": {{" your", 0}, {" thy", -1}}, " thy": {{" cup", 0}}, " the": {{" door", 0}, {" fair", -2.3}}, " fair": {{" door", 0}}},
			[]string{"She put thy cup on a shelf by the door.", "She put your cup on a shelf by the fair door."},
		},
		"two that overlap are not joined": {
			map[string][]offer{" put": {{" your", 0}, {" thy", -1}}, " thy": {{" cup", 0}}, " cup": {{" on", 0}, {" upon", -1}}, " upon": {{" a", 0}}},
			[]string{"She put thy cup on a shelf by the door.", "She put your cup upon a shelf by the door."},
		},
		"only a respelling may be so unlikely": {
			map[string][]offer{" put": {{" your", 0}, {" thy", -3}}, " thy": {{" cup", -2}}, " the": {{" door", 0}, {" fair", -2}}, " fair": {{" door", -1}}},
			[]string{"She put thy cup on a shelf by the door."},
		},
		"no unlikely word, common word, capital or mark": {
			map[string][]offer{" cup": {{" on", 0}, {" On", -1}, {";", -1}, {" table", -1}, {" upon", -4.5}}, " upon": {{" a", 0}}}, nil,
		},
		"no word in capitals": {
			map[string][]offer{" a": {{" shelf", 0}, {" SH", -1}}, " SH": {{"EL", 0}}, "EL": {{"F", 0}}, "ELF": {{" by", 0}}}, nil,
		},
		"none just after a word that it did not foresee": {
			map[string][]offer{" shelf": {{" table", 0}}, " the": {{" door", 0}, {" fair", -1}}, " fair": {{" door", 0}}}, nil,
		},
		"no particle": {
			map[string][]offer{" cup": {{" on", 0}, {" up", -1}}, " up": {{" on", 0}}}, nil,
		},
		"none that never comes back": {
			map[string][]offer{" the": {{" door", 0}, {" fair", -1}}, " fair": {{" fair", 0}}}, nil,
		},
	} {
		engine.offers = c.offers
		candidates, err := adapter{codec: engine.codec, model: engine}.Detours(t.Context(), []string{source}, Search{})
		check(t, err)
		var got []string
		for _, candidate := range candidates[0] {
			got = append(got, candidate.Text)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

// walked leads each source through the same moves, and returns what the engine offered after the last.
func walked(t *testing.T, engine Engine, sources [][]int64, moves [][2]int64) []inference.Next {
	last, guides := make([]inference.Next, len(sources)), make([]inference.Guide, len(sources))
	for i := range guides {
		left := moves
		guides[i] = func(next inference.Next) (int, int64, bool) {
			if len(left) == 0 {
				last[i] = inference.Next{Tokens: slices.Clone(next.Tokens), LogProbs: slices.Clone(next.LogProbs)}
				return 0, 0, true
			}
			move := left[0]
			left = left[1:]
			return int(move[0]), move[1], false
		}
	}
	check(t, engine.Walk(t.Context(), sources, guides))
	return last
}

func testRetreat(t *testing.T, a adapter) {
	sources, w := adapterSources(a), a.tokenizer.EncodePlain(" You have the heavy map.")
	straight := walked(t, a.model, sources, [][2]int64{{0, w[0]}, {1, w[4]}, {2, w[2]}})
	winding := [][2]int64{{0, w[0]}, {1, w[1]}, {2, w[2]}, {3, w[3]}, {2, w[0]}, {1, w[4]}, {2, w[3]}, {2, w[2]}}
	if got := walked(t, a.model, slices.Repeat(sources, 8), winding)[:len(sources)]; !reflect.DeepEqual(got, straight) || len(got[0].Tokens) == 0 {
		t.Errorf("in a batch it gives %v, want %v", got, straight)
	}
	if got := walked(t, a.model, sources[:1], winding); !reflect.DeepEqual(got, straight[:1]) {
		t.Errorf("alone it gives %v, want %v", got, straight[:1])
	}
	endless := make([][2]int64, 100)
	for i := range endless {
		endless[i] = [2]int64{int64(i), w[0]}
	}
	if got := walked(t, a.model, sources[:1], endless); got[0].Tokens != nil {
		t.Error("it writes beyond its cache")
	}
}

func testDetours(t *testing.T, g *Generator) {
	candidates, err := g.student.Detours(t.Context(), []string{"He has lost his little ring again."}, Search{})
	if check(t, err); len(candidates[0]) < 3 || candidates[0][0].Text != "He hath lost his little ring anew." ||
		!slices.ContainsFunc(candidates[0], func(c Candidate) bool { return c.Text == "He hath lost his little ring again." }) {
		t.Errorf("got %v", candidates[0])
	}
}
