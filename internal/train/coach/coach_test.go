package coach

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/eval/success"
	"github.com/idiolect/idiolect/internal/model/onnx"
	"github.com/idiolect/idiolect/schemas"
)

// judges stand in for the models. Each objects to one word.
type judges struct{}

func mark(texts []string, word string, with, without float64) (marks []float64) {
	for _, text := range texts {
		if marks = append(marks, without); strings.Contains(text, word) {
			marks[len(marks)-1] = with
		}
	}
	return marks
}

func (judges) Infer(_ context.Context, premises, _ []string) (entailment, contradiction []float64, _ error) {
	return mark(premises, "mule", 0.6, 1), nil, nil
}

func (judges) Surprise(_ context.Context, texts []string) ([]float64, []int, error) {
	return mark(texts, "palfrey", 50, 20), nil, nil
}

// classify is pleased by any of the author's words but one.
func (judges) classify(_ context.Context, texts []string) (scores []float64, _ error) {
	pleasing := regexp.MustCompile(`(?i)thy|thou|steed|mule|palfrey|assure|horses`)
	for _, text := range texts {
		if scores = append(scores, 0.2); pleasing.MatchString(text) {
			scores[len(scores)-1] = 0.9
		}
	}
	return scores, nil
}

// newCoach knows 100 pairs, in each of which but the given ones "your" becomes "thy".
func newCoach(swaps ...[2]string) Coach {
	pairs := make([]schemas.Pair, 100)
	for i := range pairs {
		pairs[i] = schemas.Pair{Neutral: fmt.Sprintf("Own %d of your %d.", i, i), Stylized: fmt.Sprintf("Own %d of thy %d.", i, i)}
		if i%2 == 0 { // so that "thy" has no companion
			pairs[i] = schemas.Pair{Neutral: fmt.Sprintf("Your %d.", i), Stylized: fmt.Sprintf("Thy %d.", i)}
		}
	}
	for i, swap := range swaps {
		pairs[i] = schemas.Pair{Neutral: swap[0], Stylized: swap[1]}
	}
	return Coach{Author: success.NewAuthor(pairs), Precedents: NewPrecedents(pairs), Chances: NewChances(pairs), Fluency: judges{}, Meaning: judges{}, Classify: judges{}.classify}
}

func choice(source string, texts ...string) onnx.Choice {
	c := onnx.Choice{Source: source, Texts: texts}
	for i := range texts {
		c.LogProbs = append(c.LogProbs, -0.1*float64(i))
	}
	return c
}

func TestTheLikeliestTryThatPassesEveryJudgeIsPicked(t *testing.T) {
	c := newCoach([2]string{"a horse", "a pony"}, [2]string{"a horse", "a mule"}, [2]string{"a horse", "a palfrey"})
	for fault, text := range map[string]string{
		"a copy": "Feed your horse!", "an invented word": "Feed your horses.", "no precedent": "Feed thy own.",
		"not in the style": "Feed your pony.", "another meaning": "Feed your mule.", "not fluent": "Feed your palfrey.",
		"a capital from verse": "Feed thy Horse.",
	} {
		choices := append(slices.Repeat([]onnx.Choice{{}}, 99), choice("Feed your horse.", text, "Feed thy horse.", "Thy horse, feed."))
		if tries, _, err := c.Pick(t.Context(), choices); err != nil || len(tries) != 1 || tries[0].Text != "Feed thy horse." {
			t.Errorf("after %s: %+v, %v", fault, tries, err)
		}
	}
}

func TestNoWordIsOverused(t *testing.T) {
	c := newCoach([2]string{"a horse", "a steed"})
	var choices []onnx.Choice
	for i := range 200 {
		choices = append(choices, choice(fmt.Sprint("your horse ", i), fmt.Sprint("your steed ", i), fmt.Sprint("thy horse ", i)))
	}
	tries, _, err := c.Pick(t.Context(), choices)
	sources, texts := sides(tries)
	if overused := c.Author.Overused(sources, texts); err != nil || len(tries) != 200 || len(overused) > 0 || !strings.Contains(texts[0], "steed") {
		t.Errorf("%d tries overuse %v: %v", len(tries), overused, err)
	}
}

func TestAnEditNeedsAPrecedent(t *testing.T) {
	p := NewPrecedents([]schemas.Pair{
		{Neutral: "You have your book.", Stylized: "Thou hast thy book."},
		{Neutral: "You have a hat.", Stylized: "Thou hast a hat."},
		{Neutral: "Have you none?", Stylized: "Hast thou none?"},
		{Neutral: "Go home.", Stylized: "Prithee, go home."},
		{Neutral: "Sit down.", Stylized: "Prithee, sit down."},
		{Neutral: "You have a cat.", Stylized: "He has a cat."},
		{Neutral: "Stand up.", Stylized: "Marry, stand up."},
		{Neutral: "Wag its tail.", Stylized: "Wag tail."},
		{Neutral: "Raise its head.", Stylized: "Raise head."},
		{Neutral: "See its tail.", Stylized: "See thy tail.", Scores: map[string]float64{"entailment": 0.1}},
	})
	for rewrite, want := range map[string]bool{
		"Thou hast its tail.": true, "Its tail you have.": true, "Prithee, you have its tail.": true, "You have its tails.": true,
		"You have thy tail.": false, "You hast its tail.": false, "Marry, you have its tail.": false, "You have tail.": false,
		"He has its tail.": false, "You has its tail.": false,
	} {
		if p.Allow("You have its tail.", rewrite) != want {
			t.Errorf("%q should be allowed: %v", rewrite, want)
		}
	}
}

func TestAWordComesWithItsCompanion(t *testing.T) {
	var pairs []schemas.Pair
	for _, verb := range []string{"sing", "weep", "stay"} {
		pairs = append(pairs, schemas.Pair{Neutral: "Do you " + verb + "?", Stylized: "Dost thou " + verb + "?"})
	}
	if p := NewPrecedents(pairs); !p.Allow("Do you run?", "Dost thou run?") || p.Allow("Do I run?", "Dost I run?") {
		t.Errorf("the companions are %v", p.companions)
	}
}

func TestASentenceWithNoGoodTryIsLeftAlone(t *testing.T) {
	choices := append(slices.Repeat([]onnx.Choice{choice("Feed your horse.", "Feed thy horse.")}, 99), choice("Feed its horse.", "Feed thy horse."))
	tries, alone, err := newCoach().Pick(t.Context(), choices)
	if err != nil || len(tries) != 1 || !slices.Equal(alone, []Try{{Source: "Feed its horse.", Text: "Feed its horse."}}) {
		t.Errorf("picked %+v and left %+v: %v", tries, alone, err)
	}
}

// strained stands in for a language model that finds each rewrite six nats less likely than its source.
type strained struct{ sources []string }

func (s strained) Surprise(_ context.Context, texts []string) (nats []float64, _ []int, _ error) {
	for _, text := range texts {
		if nats = append(nats, 26); slices.Contains(s.sources, text) {
			nats[len(nats)-1] = 20
		}
	}
	return nats, nil, nil
}

func TestAnEditThatTheAuthorSeldomMadeThereMayNotStrain(t *testing.T) {
	var pairs [][2]string
	for _, verb := range strings.Fields("sing weep stay run sleep eat pray ride fight sail dance write") {
		pairs = append(pairs, [2]string{"Tell them to " + verb, "Tell them to " + verb}, [2]string{"We tell the men to " + verb, "We tell the men to " + verb},
			[2]string{"Did you " + verb, "Didst thou " + verb}, [2]string{"If you " + verb, "If thou " + verb}, [2]string{"Why, you " + verb, "Why, thou " + verb})
	}
	c := newCoach(append(pairs, [2]string{"I tell you so", "I assure you so"}, [2]string{"I tell you no", "I assure you no"})...)
	for pair, want := range map[[2]string]bool{
		{"I tell you this.", "I assure you this."}: true, {"Tell them to wait.", "Assure them to wait."}: false,
		{"Did you wait?", "Didst thou wait?"}: true,
	} {
		c.Fluency = strained{pair[:1]}
		tries, _, err := c.Pick(t.Context(), append(make([]onnx.Choice, 99), choice(pair[0], pair[1])))
		if err != nil || (len(tries) == 1) != want {
			t.Errorf("%q, with a chance of %.3f, should be picked: %v (%v)", pair[1], c.Chances.Least(pair[0], pair[1]), want, err)
		}
	}
	if right, wrong := c.Chances.Least("Did you wait?", "Didst thou wait?"), c.Chances.Least("Did you wait?", "Did thou wait?"); right < 2*wrong {
		t.Errorf(`"didst thou" has a chance of %.2f, and "did thou" of %.2f`, right, wrong)
	}
}

func TestAContractionIsSpeltOutToFindItsPrecedent(t *testing.T) {
	p := NewPrecedents([]schemas.Pair{{Neutral: "He has a hat.", Stylized: "He hath a hat."}, {Neutral: "It's late.", Stylized: "'Tis late."}})
	for pair, want := range map[[2]string]bool{
		{"She hasn't come.", "She hath not come."}: true, {"It is cold.", "'Tis cold."}: true, {"I can’t, we're out.", "I can not, we are out."}: true,
		{"She hasn't come.", "She hath come."}: false, {"Ann's hat.", "Ann is hat."}: false,
	} {
		if p.Allow(pair[0], pair[1]) != want {
			t.Errorf("%q should be allowed: %v", pair[1], want)
		}
	}
}

func TestGoodEditsAreTakenFromBadBeams(t *testing.T) {
	c := newCoach([2]string{"a horse", "a steed"}, [2]string{"a horse", "a steed"}, [2]string{"my horse", "my steed"})
	c.Classify = func(_ context.Context, texts []string) (scores []float64, _ error) { // a stand-in, pleased by each word
		steed := mark(texts, "steed", 0.4, 0)
		for i, thy := range mark(texts, "thy", 0.5, 0.1) {
			scores = append(scores, thy+steed[i])
		}
		return scores, nil
	}
	for want, beams := range map[string][]string{
		"Feed thy good horse today.": {"Feed thy good horse.", "Fodder thy good horse today."},
		"Feed thy good steed today.": {"Feed thy good horse.", "Fodder your good steed today."},
	} {
		tries, _, err := c.Pick(t.Context(), append(make([]onnx.Choice, 99), choice("Feed your good horse today.", beams...)))
		if err != nil || len(tries) != 1 || tries[0].Text != want {
			t.Errorf("%q gave %+v: %v", beams, tries, err)
		}
	}
}

func TestATryMustBeMoreInTheStyleThanItsSource(t *testing.T) {
	c := newCoach()
	for scores, want := range map[[2]float64]bool{{0.05, 0.2}: true, {0.6, 0.9}: true, {0.8, 0.8}: false, {0.9, 0.6}: false} {
		c.Classify = func(_ context.Context, texts []string) ([]float64, error) {
			return mark(texts, "thy", scores[1], scores[0]), nil
		}
		tries, _, err := c.Pick(t.Context(), append(make([]onnx.Choice, 99), choice("Feed your horse.", "Feed thy horse.")))
		if err != nil || (len(tries) == 1) != want {
			t.Errorf("from %v to %v should be picked: %v (%v)", scores[0], scores[1], want, err)
		}
	}
}

func TestPracticeKeepsAnAuthorsWayOfTyping(t *testing.T) {
	choices := append(make([]onnx.Choice, 98), choice("Feed your good horse.", "feed thy good hound"), choice("Feed its horse.", "feed thy horse"))
	tries, alone, err := newCoach().Pick(t.Context(), choices)
	if err != nil || len(tries) != 1 || tries[0].Text != "feed thy good horse" || alone[len(alone)-1] != (Try{Source: "Feed its horse.", Text: "feed its horse"}) {
		t.Errorf("picked %+v and left %+v: %v", tries, alone[len(alone)-1], err)
	}
}
