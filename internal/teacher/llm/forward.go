package llm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/idiolect/idiolect/schemas"
)

// plainKind starts the name of a forward pair's reply. The sentence's id, its file and the model follow, after slashes.
const plainKind = "plain"

// Plain is a sentence that is to be put into a style's voice.
type Plain struct {
	schemas.Sentence
	File string // its source, without the line
}

// Forward returns the kept reply if there is one, whatever pairs that was shown. The candidate's text is the rewrite, and its id the plain sentence's.
func (t *Teacher) Forward(ctx context.Context, plain Plain, shown []schemas.Demonstration) (schemas.Candidate, error) {
	q := restyling(t.language(plain.Style), plain.Text, shown)
	q.ID = strings.Join([]string{plainKind, plain.ID, shortHash(plain.File), shortHash(t.Model)}, "/")
	q.Style, q.revision, q.instruction, q.packable = plain.Style, plain.Revision, wordingOf(q.Language).forward, true
	reply, err := t.ask(ctx, cmp.Or(t.ForwardEndpoint, t.Endpoint), q)
	if err != nil {
		return schemas.Candidate{}, err
	}
	candidate := schemas.Candidate{Sentence: plain.Sentence, Neutral: plain.Text, Origin: schemas.OriginForward, Teacher: reply.Teacher, Demonstrations: reply.Demonstrations}
	candidate.Text, candidate.Flaw = answer(reply, plain.Text)
	return candidate, nil
}

// PlainOf returns the id of the plain sentence that a reply is for, or nothing, and whether that came from a file.
func PlainOf(reply schemas.Reply, file string) (id string, fromFile bool) {
	parts := strings.Split(reply.SentenceID, "/")
	if len(parts) != 4 || parts[0] != plainKind {
		return "", false
	}
	return parts[1], parts[2] == shortHash(file)
}

func shortHash(name string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(name))) }
