package train

import (
	"reflect"
	"testing"

	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/text/spans"
)

func TestAGeneratorLearnsSentencesAsServingShowsThem(t *testing.T) {
	got := []pytorch.Pair{
		shielded(spans.Finder{}, pytorch.Pair{Neutral: "<i>Give <b>$who</b> the X1 and %d.</i>", Stylized: "<i>Give %d and the X1 to <b>$who</b>.</i>"}),
		shielded(spans.Finder{}, pytorch.Pair{Neutral: "Hello, {name}.", Stylized: "Hail, friend."}),
	}
	want := []pytorch.Pair{
		{Neutral: "Give X2 the X1 and X3.", Stylized: "Give X3 and the X1 to X2."},
		{Neutral: "Hello, {name}.", Stylized: "Hail, friend.", Fit: pytorch.Loose},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAClassifierCannotGoByTheFinalStop(t *testing.T) {
	got := endedAlike([]pytorch.Pair{
		{Neutral: "I am going.", Stylized: "I'm goin'"}, {Neutral: "Why not?!", Stylized: "why not (oh)"},
		{Neutral: "Go.", Stylized: `"Begone!"`}, {Neutral: "Go.", Stylized: "Begone,"}, {Neutral: "我走了。", Stylized: "吾去"},
	})
	want := []pytorch.Pair{
		{Neutral: "I am going", Stylized: "I'm goin'"}, {Neutral: "Why not?!", Stylized: "why not (oh)?!"},
		{Neutral: "Go.", Stylized: `"Begone!"`}, {Neutral: "Go.", Stylized: "Begone,"}, {Neutral: "我走了", Stylized: "吾去"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
