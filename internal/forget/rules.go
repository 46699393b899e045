package forget

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/idiolect/idiolect/internal/pairs"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/teacher/llm"
	"github.com/idiolect/idiolect/processors/synthesize"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// erased stands in for a sentence's id in what stays, since an id confirms a guess at its text.
const erased = "erased"

// rules say what becomes of each record under a plan.
type rules struct {
	*plan
	sought texts
}

func (p *plan) rules() rules { return rules{p, newTexts(p.Texts, p.gone())} }

func (r rules) whole() bool           { return r.Source == "" }
func (r rules) lost(id string) bool   { return r.whole() || r.Gone[id] }
func (r rules) is(source string) bool { return r.whole() || r.Source == source }

// edit implements streams.Edit.
func (r rules) edit(event any, record streams.Record) (replacement any, changed bool) {
	if event == nil {
		return nil, r.sought.in([][]byte{record.Key, record.Value}) || record.Topic == topics.TransferRequests.Name && r.namedIn(record.Value)
	}
	replacement, owned := r.byKind(event, record)
	if !owned && !r.others(event) && (r.sought.in(event) || r.sought.in(record.Key)) {
		return nil, true
	}
	return replacement, !reflect.DeepEqual(replacement, event)
}

// others reports an event of another style's, which stays whatever it holds.
func (r rules) others(event any) bool {
	style := reflect.ValueOf(event).FieldByName("Style")
	return style.IsValid() && style.String() != "" && style.String() != r.Style
}

// byKind also reports whether the event is one that text belongs in. Any other is erased if it so much as quotes the text.
func (r rules) byKind(event any, record streams.Record) (_ any, owned bool) {
	if r.others(event) {
		return event, true
	}
	unless := func(lost bool, kept any) (any, bool) { return map[bool]any{false: kept}[lost], true }
	switch e := event.(type) {
	case schemas.Sentence, schemas.Embedded, schemas.Accepted, schemas.Parked:
		return r.sentence(topics.SentenceOf(e), e)
	case schemas.Candidate:
		e.Demonstrations = r.without(e.Demonstrations)
		if r.sought.in(e.Neutral) { // its sentence is taken up again, if that stays
			return nil, true
		}
		return r.sentence(e.Sentence, e)
	case schemas.Rejection:
		if r.sought.in(e.Neutral) {
			e.Neutral = ""
		}
		if r.sought.in(e.Reason) {
			e.Reason = erased
		}
		return r.sentence(e.Sentence, e)
	case schemas.Reply:
		return r.reply(e, record), true
	case schemas.Pair:
		e.Demonstrations = r.without(e.Demonstrations)
		return unless(r.pairLost(e), e)
	case schemas.Pool:
		return r.pool(e), true
	case schemas.Synthesis:
		e.Sentences = slices.DeleteFunc(slices.Clone(e.Sentences), func(text string) bool { return r.is(synthesize.Source) || r.lost(schemas.SentenceID(e.Style, text)) })
		return unless(r.whole(), e)
	case schemas.Correction:
		return unless(r.is(state.CorrectionsSource), e)
	case schemas.Reference, schemas.SynthesisRequest:
		return unless(r.whole(), e)
	case schemas.Checkpoint:
		if slices.Contains(r.Checkpoints, e.ID) {
			e.Files, e.Reason = e.Files[:0], erased
		} else if r.sought.in(e.Reason) {
			e.Reason = erased
		}
		return e, true
	case schemas.TransferRequest: // there are too many ways to quote a text for any search to find them all
		if e.Style != "" {
			return nil, true
		}
	case schemas.TransferResult:
		if e.Style != "" {
			return nil, true
		}
	case schemas.Style, schemas.Job, schemas.Erasure:
		return e, true
	case schemas.DeadLetter:
		if r.letterLost(e) {
			return nil, true
		}
	}
	return event, false
}

// sentence leaves one that has no style, as a producer may write it, to be judged by what it quotes.
func (r rules) sentence(s schemas.Sentence, event any) (_ any, owned bool) {
	if s.Style != "" && r.lost(schemas.SentenceID(s.Style, s.Text)) {
		return nil, true
	}
	return event, s.Style != ""
}

// pairLost spares a pair that another source has for the same sentence, and the retractions that order it.
func (r rules) pairLost(pair schemas.Pair) bool {
	orphan := pair.Origin == schemas.OriginForward && pair.Revision < r.Orphans[pair.SentenceID] ||
		pair.Origin == schemas.OriginDistilled && pair.Revision < r.Distilled[pair.SentenceID]
	return r.whole() || pair.Retracted == "" && (orphan || pairs.From(r.Source, pair.Source)) || r.Gone[pair.SentenceID] && !r.Paired[pair.SentenceID]
}

func (r rules) without(ids []string) []string {
	if !slices.ContainsFunc(ids, r.lost) {
		return ids
	}
	ids = slices.Clone(ids)
	for i, id := range ids {
		if r.lost(id) {
			ids[i] = erased
		}
	}
	return ids
}

// reply keeps what was paid, so that budgets hold. Nothing says which sentence a translation, or eval's transfer or mark, was of, so all the style's go.
func (r rules) reply(e schemas.Reply, record streams.Record) schemas.Reply {
	kind, _, named := strings.Cut(e.SentenceID, "/")
	lost := r.lost(e.SentenceID) || named && (kind != synthesize.Source || r.is(synthesize.Source))
	if plain, fromSource := llm.PlainOf(e, filepath.Base(r.Source)); plain != "" {
		lost = r.lost(plain) || fromSource || r.saw(e.Demonstrations)
	}
	switch {
	case kind == erased, kind == "unanswered":
	case lost || r.sought.in(e.Text):
		e.SentenceID, e.Text, e.Demonstrations = fmt.Sprintf("%s/%d/%d", erased, record.Partition, record.Offset), "", nil
	default:
		e.Demonstrations = r.without(e.Demonstrations)
	}
	return e
}

func (r rules) pool(e schemas.Pool) any {
	if lost := func(d schemas.Demonstration) bool { return r.lost(d.SentenceID) }; slices.ContainsFunc(e.Demonstrations, lost) {
		// A person's event that is left empty would count as a removal.
		if e.Demonstrations = slices.DeleteFunc(slices.Clone(e.Demonstrations), lost); len(e.Demonstrations) == 0 && e.Origin != schemas.OriginTeacher {
			return nil
		}
	}
	if e.Removed = r.without(e.Removed); r.whole() {
		return nil
	}
	return e
}

// letterLost goes by the record in a dead letter.
func (r rules) letterLost(letter schemas.DeadLetter) bool {
	if letter.SentenceID != "" && r.lost(letter.SentenceID) {
		return true
	}
	topic, own := topics.Named(letter.Topic)
	if !own {
		stage, binding, _ := strings.Cut(letter.Stage, ".bind.")
		styles := letter.Style != "" || slices.Contains(r.Bindings, binding) || r.namedIn(letter.Value)
		return styles && (stage == "serve" || r.is(strings.TrimPrefix(letter.Topic, "/")))
	}
	event, err := topic.Decode(letter.Value, letter.Schema)
	if err != nil {
		return letter.Topic == topics.TransferRequests.Name && r.namedIn(letter.Value)
	}
	_, changed := r.edit(event, streams.Record{})
	return changed
}

// namedIn reports whether a value that cannot be decoded has the style's name as a word, and so may be one of its requests.
func (r rules) namedIn(value []byte) bool {
	return slices.Contains(strings.FieldsFunc(string(value), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '-' && c != '_' }), r.Style)
}
