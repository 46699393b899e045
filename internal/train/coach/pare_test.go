package coach

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

// newParer has seen each of a few edits twice, and "do", "sir" and an opening "and" added six times, among 200 copies.
func newParer() Parer {
	var pairs []schemas.Pair
	for times, all := range map[int][][2]string{
		200: {{"They left then.", "They left then."}},
		1:   {{"Call the farmer.", "Call the swain."}},
		2: {
			{"Is it your dog?", "Is it thy dog?"}, {"You have a cat.", "Thou hast a cat."}, {"He has a hen.", "He hath a hen."},
			{"It's late.", "'Tis late."}, {"I do not know why.", "I know not why."}, {"We met Mark on a hill.", "We met Mark upon a hill."},
			{"Sing a very old song.", "Sing a old song."}, {"We sat.", "Well, we sat."}, {"I was out.", "You were out."},
		},
		6: {{"I love it.", "I do love it."}, {"Go home.", "Go home, sir."}, {"We sang.", "And we sang."}},
	} {
		for _, pair := range slices.Repeat(all, times) {
			pairs = append(pairs, schemas.Pair{Neutral: pair[0], Stylized: pair[1]})
		}
	}
	return NewParer(pairs)
}

func TestAPairKeepsOnlyTheAuthorsHabits(t *testing.T) {
	p := newParer()
	for name, c := range map[string]struct{ neutral, stylized, pared string }{
		"a swap that was seen once":      {"Is the farmer your friend?", "Is the swain thy friend?", "Is the swain your friend?"},
		"a habit at the end of a gap":    {"Feed your farmer.", "Feed thy swain.", "Feed your swain."},
		"habits side by side":            {"He has your hat.", "He hath thy hat.", "He has your hat."},
		"a word of a longer habit":       {"If you sing, stay.", "If thou sing, tarry.", "If you sing, tarry."},
		"a contraction":                  {"She hasn't a farmer.", "She hath not a swain.", "She hasn't a swain."},
		"a capital and an apostrophe":    {"Well, it's cold.", "'Tis cold.", "It's cold."},
		"the author's punctuation":       {"Sit on it", `Sit, "upon!" it.`, `Sit, "on!" it.`},
		"words that have moved":          {"We do not care for it.", "We care not for it.", "We do not care for it."},
		"an insertion within a clause":   {"We fear the farmer.", "We do fear the swain.", "We fear the swain."},
		"insertions at a clause's edges": {"They left.", "Well, they left, sir.", "Well, they left, sir."},
		"a usual opening":                {"They left.", "And they left.", "They left."},
		"a dropped word":                 {"Bring a very red cup.", "Bring a red cup.", "Bring a red cup."},
		"what the teacher has invented":  {"Take your sword and run away.", "Take thy sword.", "Take your sword."},
		"an author who ends on no stop":  {"Is it your horse?", "is it thy horse", "Is it your horse?"},
		"another person":                 {"I was on it.", "You were upon it.", "You were on it."},
		"tokenised text":                 {"Where is your horse?", "Where is thy horse ?", "Where is your horse?"},
	} {
		if pared, stylized := p.Pare(c.neutral, c.stylized); pared != c.pared || stylized != prose.Tidy(c.stylized) {
			t.Errorf("%s: %q to %q", name, pared, stylized)
		}
	}
}

func TestTheCapitalsOfVerseGoAndOthersStay(t *testing.T) {
	const rest = ` dog, says Mark, whom I call "Late". Is it A hen of the US?`
	pared, stylized := newParer().Pare("It is your"+rest, "It is Thy"+rest)
	if want := strings.Replace(rest, " A ", " a ", 1); pared != "It is your"+want || stylized != "It is thy"+want {
		t.Errorf("%q to %q", pared, stylized)
	}
}

func TestParingChangesNoWordOfTheAuthorsAndInventsNone(t *testing.T) {
	p, rng := newParer(), rand.New(rand.NewPCG(1, 2))
	words := strings.Fields(`you thou have hast your Thy, thy. do not know It's 'Tis on upon! sir And a swain - ... "on" É 你 {name} 3 ' hasn't hath`)
	text := func() string {
		var some []string
		for range rng.IntN(6) {
			some = append(some, words[rng.IntN(len(words))])
		}
		return strings.Join(some, " ")
	}
	changed := 0
	for range 5000 {
		shared := text()
		neutral, stylized := text()+" "+shared, text()+" "+strings.NewReplacer("your", "thy", "you", "thou", "on", "upon").Replace(shared)
		pared, target := p.Pare(neutral, stylized)
		if !prose.Same(target, stylized) || len(prose.Gained(neutral+" "+stylized, pared)) > 0 {
			t.Fatalf("%q and %q became %q and %q", neutral, stylized, pared, target)
		}
		if !prose.Same(pared, target) {
			changed++
		}
	}
	if changed < 500 {
		t.Errorf("only %d pairs kept an edit", changed)
	}
}
