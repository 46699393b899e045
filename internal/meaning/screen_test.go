package meaning

import (
	"math/rand/v2"
	"testing"
)

func TestARewriteThatSaysSomethingElseIsNamed(t *testing.T) {
	common := func(word string) bool { return word != "Paris" }
	for _, c := range [][3]string{
		{"I don't want it.", "I want it not.", ""},
		{"I don't want it.", "I do want it.", "negation"},
		{"He is here.", "He is ne’er here.", "negation"},
		{"I don't know and I don't care.", "I know not, and I care.", "negation"},
		{"I have no bread or ale.", "I have no bread nor ale.", ""},
		{"No, I can't.", "Nay, I cannot.", ""},
		{"We can talk about anything.", "We can talk bout nothin'", "negation"},
		{"He has something to say.", "He got nuthin to say", "negation"},
		{"It is somewhere.", "It is nowhere.", "negation"},
		{"I do know.", "I dont know", "negation"},
		{"She is here.", "She aint here", "negation"},
		{"I know why.", "I dunno why", "negation"},
		{"It didnt rain.", "It did rain.", "negation"},
		{"There is a way.", "There nis a way.", "negation"},
		{"I have nothing.", "I got nothin’", ""},
		{"No, I never sleep.", "Nah, I neva sleep", ""},
		{"He used to ride.", "He was wont to ride.", ""},
		{"他非常高兴。", "其甚喜。", ""},
		{"他不去。", "其往矣。", "negation"},
		{"We sail to New York.", "We sail unto New York.", ""},
		{"We sail to New York.", "We sail unto York.", "name"},
		{"She lives in Sweden.", "She dwells with Swedes.", "name"},
		{"We work for NASA.", "We toil for the king.", "name"},
		{"Paris is far.", "'Tis far.", "name"},
		{"Paris's walls are high.", "The walls be high.", "name"},
		{"Please sit. Then eat.", "Prithee sit, and eat.", ""},
		{"It costs 12 coins.", "It costeth twelve coins.", ""},
		{"It costs 12 coins.", "It costeth 21 coins.", "number"},
		{"I have three cats.", "I have cats.", "number"},
		{"I missed the boat.", "You missed the boat", "person"},
		{"I’m selling my boat.", "I'm sellin' your boat", "person"},
		{"He sold it.", "She hath sold it.", "person"},
		{"I think you lie.", "Methinks thou liest.", ""},
		{"I am not amused.", "We are not amused.", ""},
		{"Please take your seat.", "I pray you, take thy seat.", ""},
		{"Let's see what you have.", "Let us see what thou hast, prithee.", ""},
		{"No one came.", "None came.", ""},
		{"It is very good.", "It is very, very good.", ""},
		{"It is very good.", "It is very, very, very good.", "loop"},
		{"I go home now.", "I go home, I go home now.", "loop"},
		{"Run, run, run!", "Fly, fly, fly!", ""},
	} {
		if got := (Judge{Common: common}).Screen(c[0], c[1]); got != c[2] {
			t.Errorf("%q as %q: %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestAStartLoopsOnlyIfEveryEndingDoes(t *testing.T) {
	for _, c := range []struct {
		source, start string
		want          bool
	}{
		{"Go home.", "Go, go, go, go", true},
		{"Go home.", "Go, go, go", false}, // it may become "good"
		{"No, no, no!", "Nay, nay, nay, my", false},
		{"I am ill.", "I am so sick, I am so sick, I", true},
		{"Go home.", "", false},
	} {
		if got := StartsLooping(c.source, c.start); got != c.want {
			t.Errorf("%q for %q: %v", c.start, c.source, got)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	text := func(pieces int) (s string) {
		for range pieces {
			s += []string{" go", " go", " on", "od", "'", "t", ","}[random.IntN(7)]
		}
		return s
	}
	looped := 0
	for range 2000 {
		if source, start := text(4), text(10); StartsLooping(source, start) {
			looped++
			if whole := start + text(3); (Judge{}).Screen(source, whole) == "" {
				t.Errorf("%q is given up for %q, but %q passes", start, source, whole)
			}
		}
	}
	if looped < 50 {
		t.Errorf("only %d starts loop", looped)
	}
}
