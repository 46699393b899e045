package spans

import (
	"slices"
	"strings"
	"testing"
)

// shown marks atoms as ⟦…⟧, openers as ⟨…⟩, closers as ⟪…⟫ and breaks as ⌈…⌉.
func shown(f Finder, text string) string {
	var out strings.Builder
	at := 0
	for _, s := range f.Find(text) {
		marks := []rune([]string{Atom: "⟦⟧", Opener: "⟨⟩", Closer: "⟪⟫", Break: "⌈⌉"}[s.Kind])
		out.WriteString(text[at:s.Start] + string(marks[0]) + text[s.Start:s.End] + string(marks[1]))
		at = s.End
	}
	return out.String() + text[at:]
}

func unmarked(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("⟦⟧⟨⟩⟪⟫⌈⌉", r) {
			return -1
		}
		return r
	}, text)
}

var marked = []string{
	"See ⟦https://example.org/a_(b)?x=1&y=2#top⟧. Or (⟦www.example.org/x⟧), or ⟦example.org/docs⟧!",
	"Write to ⟦ann.lee+x@mail.example.org⟧, ⟦<ann@example.org>⟧, ⟦@ann_lee⟧ or ⟦<@123>⟧ about ⟦#42⟧.",
	`Open ⟦/etc/hosts⟧, ⟦~/.config/x.yaml⟧, ⟦../a⟧, ⟦src/app/main.go⟧, ⟦docs/⟧, ⟦C:\Users\me\a.txt⟧, ⟦main.c⟧ and ⟦.gitignore⟧.`,
	"Run ⟦`make , it. Now`⟧ with ⟦--dry-run⟧ or ⟦``a ` b``⟧, then ⟦save_all()⟧ and ⟦getName⟧.",
	"⟦%1$s⟧ gave ⟦%d⟧ of ⟦%(n).2f⟧ to ⟦%@⟧, ⟦{name}⟧, ⟦{{ user.name }}⟧, ⟦$player⟧'s ⟦${a.b}⟧, ⟦%{x}⟧, ⟦:name⟧, ⟦[hero]⟧ and ⟦<name>⟧.",
	"You have ⟦{n, plural, one {# coin. Good.} other {# coins.}}⟧ now ⟦:tada:⟧",
	"It takes ⟦5 GB⟧, ⟦3.5kg⟧, ⟦20%⟧, ⟦$4.99⟧, ⟦10 °C⟧ and ⟦2–3 hours⟧ from ⟦10:30 am⟧ on ⟦2024-05-06⟧ in ⟦v1.2⟧.",
	`⟨<color=red>⟩You are ⟨<a href="a>b">⟩late⟪</a>⟫.⟪</color>⟫⌈<br/>⌉Go ⟦<img src=x>⟧ ⟦&amp;⟧ run.⌈\n⌉Now.`,
	"⟨[b]⟩⟨[color=red]⟩Go⟪[/color]⟫⟪[/b]⟫ ⟨{i}⟩home⟪{/i}⟫, ⟨<0>⟩now⟪</0>⟫.",
	`Type ⟦<code>you <b>are</b></code>⟧ to ⟦<span translate="no">my <span>own</span> friend</span>⟧.`,
	"⌈> - [ ] ⌉Read ⟨[⟩⟨**⟩your⟪**⟫ ⟦`x`⟧⟪](https://a.org/b_(c) \"t\")⟫, ⟨[⟩this⟪][ref]⟫, ⟦[that][]⟧ and ⟦![a b](c.png)⟧.",
	"⌈## ⌉A ⟨_⟩good⟪_⟫ title\n⌈12. ⌉An item\n⌈ANN LEE: ⌉Hello.\n⌈:::note Take care⌉",
	"请打开⟦https://example.org/a⟧，然后按⟦{key}⟧。",
	"Well--and so... what? He and/or she, e.g. the U.S. side, came at 5: a 2nd time, in 1999; 3 * 4 < 13 {sic.",
	"Mr. Hale's well-known son said,--and it's true--“no”.",
}

func TestWhatIsProtected(t *testing.T) {
	for _, want := range marked {
		if got := shown(Finder{}, unmarked(want)); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
	f, err := New([]string{`SKU \d{2,4}`, `z*`}, []string{"My Account", "My", "C++"})
	const want = "⟦My Account⟧ in ⟦C++⟧ has Myrtle's ⟦SKU 120 kg⟧ at ⟦example.org/My⟧."
	if got := shown(f, unmarked(want)); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestARewriteMayAddOnlyOrnaments(t *testing.T) {
	for rewrite, want := range map[string]bool{
		"*Ahoy*, $player! #arr": true, "Ahoy, $players.": false, "Ahoy, $player $player.": false, "Ahoy.": false, "Ahoy %s, $player.": false,
	} {
		if (Finder{}).Keeps("Hello, $player.", rewrite) != want {
			t.Errorf("%q should be kept: %v", rewrite, want)
		}
	}
}

func TestADashOrAStressIsNoSpanOfAPair(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"It was sold --everything but the lot.", "It was all sold, except the lot."}: true,
		{"To cover up; hence inTER.", "To cover up, and so to bury."}:                 true,
		{"Push it, and use force.", "Push it with --force."}:                          false,
		{"Run it with --dry-run.", "Run it as a trial."}:                              false,
		{"Call getName first.", "Get the name first."}:                                false,
	} {
		if f := (Finder{}); f.Same(pair[0], pair[1]) != want || f.Keeps(pair[1], pair[0]) != want {
			t.Errorf("%q: want %v", pair, want)
		}
	}
	if f, err := New(nil, []string{"getURL"}); err != nil || f.Same("Call getURL.", "Call it.") {
		t.Errorf("a user's term may go missing: %v", err)
	}
}

func TestTagsStayAroundTheirWords(t *testing.T) {
	for _, c := range [][3]string{
		{"<color=red>You are late.</color>", "Arr, ye be late, matey.", "<color=red>Arr, ye be late, matey.</color>"},
		{" <i><b>You</b> are late.</i> ", "Marry, thou art late.", " <i>Marry, <b>thou</b> art late.</i> "},
		{"Thanks for <b>your</b> order, <a>my friend</a>.", "Thank ye for yer order, me hearty, arr.", "Thank ye for <b>yer</b> order, <a>me hearty</a>, arr."},
		{"Read [your guide](u) when **you** are **ready**", "Read yer guide when ye be ready, then", "Read [yer guide](u) when **ye** be **ready**, then"},
		{"You are un<b>believ</b>able.", "Ye be unbelievable.", "Ye be un<b>believ</b>able."},
		{"你<b>明天</b>不去吗？", "汝明日不往乎？", "汝<b>明日</b>不往乎？"},
		{"You are un<b>believ</b>able.", "Ye be wondrous.", ""},
		{"I hate <b>rain</b> and love sun.", "I hate sun and love rain.", ""},
		{"It is <b>very</b> late.", "It is late.", ""},
	} {
		if got, ok := Lift(c[0], Finder{}.Find(c[0])).Drop(c[1]); got != c[2] || ok != (got != "") {
			t.Errorf("%s with %s gives %q", c[0], c[1], got)
		}
	}
}

func FuzzSpans(f *testing.F) {
	for _, text := range marked {
		f.Add(unmarked(text), "Arr, ye be late.")
	}
	f.Fuzz(func(t *testing.T, text, rewrite string) {
		found, at := Finder{}.Find(text), 0
		for _, s := range found {
			if s.Start < at || s.End <= s.Start {
				t.Fatalf("%q has %v", text, found)
			}
			at = s.End
		}
		l := Lift(text, found)
		if same, ok := l.Drop(l.Text); !ok || strings.Join(strings.Fields(same), "") != strings.Join(strings.Fields(text), "") {
			t.Fatalf("%q came back as %q", text, same)
		}
		if got, ok := l.Drop(rewrite); ok && len(got)-len(rewrite) != len(text)-len(l.Text) {
			t.Fatalf("%q with %q gives %q", text, rewrite, got)
		}
	})
}

func TestPlaceholdersKeepTheirOrderOnlyIfUnnumbered(t *testing.T) {
	for text, want := range map[string]string{
		"%s has %d files, 20% of {b} and {a}, for $5 or $user.": "%s %d $user {a} {b}",
		"%2$d of %1$s in 3 days, at %.*s on %Y with {}":         "%.*s %Y {} %1$s %2$d",
	} {
		if got := strings.Join(Placeholders(text), " "); got != want {
			t.Errorf("%q has %q", text, got)
		}
	}
	if got := (Finder{}).Texts("E&xit now"); !slices.Equal(got, []string{"E&xit"}) {
		t.Errorf("an access key gives %q", got)
	}
}
