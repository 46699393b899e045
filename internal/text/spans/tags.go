package spans

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/idiolect/idiolect/internal/text/worddiff"
)

// Lifted is a sentence with its tags taken out, so that a model reads only words. They go back around the same words of its rewrite.
type Lifted struct {
	Text  string
	Atoms []Span // in Text

	opening, closing string // the tags that stay at either end
	tags             []tag
}

type tag struct {
	text   string
	at     int // in Text
	closes bool
}

// Lift takes a sentence and its spans.
func Lift(sentence string, all []Span) (l Lifted) {
	var text strings.Builder
	at := 0
	for _, s := range all {
		if text.WriteString(sentence[at:s.Start]); s.Kind == Atom {
			l.Atoms = append(l.Atoms, Span{Start: text.Len(), End: text.Len() + s.End - s.Start})
			text.WriteString(sentence[s.Start:s.End])
		} else {
			l.tags = append(l.tags, tag{sentence[s.Start:s.End], text.Len(), s.Kind == Closer})
		}
		at = s.End
	}
	l.Text = text.String() + sentence[at:]
	l.peel()
	return l
}

// peel sets apart the tags at either end, but for those whose partners are within the sentence.
func (l *Lifted) peel() {
	from, to := len(l.Text)-len(strings.TrimLeftFunc(l.Text, unicode.IsSpace)), len(strings.TrimRightFunc(l.Text, unicode.IsSpace))
	to = max(from, to)
	first, last, open, unopened := 0, 0, 0, 0
	for i, t := range l.tags {
		switch {
		case t.at <= from:
			first, last = i+1, i+1
		case t.at >= to:
		case !t.closes:
			last, open = i+1, open+1
		case open > 0:
			last, open = i+1, open-1
		default:
			last, unopened = i+1, unopened+1
		}
	}
	first, last = max(0, first-unopened), min(len(l.tags), last+open)
	l.opening, l.closing = woven(l.Text, 0, from, l.tags[:first]), woven(l.Text, to, len(l.Text), l.tags[last:])
	l.Text, l.Atoms, l.tags = l.Text[from:to], Within(l.Atoms, from, to), l.tags[first:last]
	for i := range l.tags {
		l.tags[i].at = min(max(0, l.tags[i].at-from), len(l.Text))
	}
}

// woven is a range of a text with some tags in their places.
func woven(text string, from, to int, tags []tag) string {
	var whole strings.Builder
	for _, t := range tags {
		at := max(from, t.at)
		whole.WriteString(text[from:at] + t.text)
		from = at
	}
	return whole.String() + text[from:to]
}

// Drop puts the tags into a rewrite of Text. It fails if a word has crossed a tag, or if all that a tag marked is gone.
func (l Lifted) Drop(rewrite string) (string, bool) {
	tags := slices.Clone(l.tags)
	if len(tags) > 0 && rewrite != l.Text {
		old, now := tokens(l.Text), tokens(rewrite)
		partners := worddiff.Align(old, now, likeness)
		for i := range tags {
			if tags[i].at = place(tags[i], old, now, partners); tags[i].at < 0 {
				return "", false
			} else if i > 0 {
				tags[i].at = max(tags[i].at, tags[i-1].at)
			}
		}
		if !sameParts(parts(old, l.tags), parts(now, tags)) {
			return "", false
		}
	}
	return l.opening + woven(rewrite, 0, len(rewrite), tags) + l.closing, true
}

// place is where a tag goes: after the partner of the last token before it if it closes, and else before that of the next. It is -1 if there is nowhere.
func place(t tag, old, now []token, partners []int) int {
	next := slices.IndexFunc(old, func(k token) bool { return k.end > t.at })
	if next < 0 {
		next = len(old)
	} else if old[next].start < t.at { // within a word
		if p := partners[next]; p >= 0 && now[p].text == old[next].text && now[p].end-now[p].start == old[next].end-old[next].start {
			return now[p].start + t.at - old[next].start
		}
		return -1
	}
	for i := next - 1; t.closes && i >= 0; i-- {
		if partners[i] >= 0 {
			return now[partners[i]].end
		}
	}
	for i := next; !t.closes && i < len(old); i++ {
		if partners[i] >= 0 {
			return now[partners[i]].start
		}
	}
	return -1
}

// parts groups a text's words by the tags that they stand between.
func parts(all []token, tags []tag) [][]string {
	grouped, part := make([][]string, len(tags)+1), 0
	for _, k := range all {
		for part < len(tags) && tags[part].at <= k.start {
			part++
		}
		if k.word {
			grouped[part] = append(grouped[part], k.text)
		}
	}
	return grouped
}

func sameParts(old, now [][]string) bool {
	for i, words := range old {
		if len(words) > 0 && len(now[i]) == 0 {
			return false
		}
		for _, word := range words {
			for j := range now {
				if !slices.Contains(now[i], word) && slices.Contains(now[j], word) && !slices.Contains(old[j], word) {
					return false
				}
			}
		}
	}
	return true
}

type token struct {
	text       string // in lower case
	start, end int
	word       bool
}

var tokenPattern = regexp.MustCompile(`(\p{Han}|['’]?(?:[^\P{L}\p{Han}]|[\pN\pM])+(?:['’]\pL*)*)|\S`)

func tokens(text string) (all []token) {
	for _, m := range tokenPattern.FindAllStringSubmatchIndex(text, -1) {
		all = append(all, token{strings.ToLower(text[m[0]:m[1]]), m[0], m[1], m[2] >= 0})
	}
	return all
}

func likeness(a, b token) float64 {
	switch {
	case a.word != b.word:
		return 0
	case !a.word && a.text == b.text:
		return 1.5
	case !a.word:
		return 0.5
	case a.text == b.text:
		return 4
	}
	shared := 0
	for _, r := range a.text {
		if strings.ContainsRune(b.text, r) {
			shared++
		}
	}
	return 1 + float64(shared)/float64(max(len(a.text), len(b.text)))
}
