// Package topics declares every topic: its name, event, key and retention.
package topics

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Permanent topics hold the truth. Everything else can be made again from them.
var (
	Styles         = ordered(permanent("styles", func(e schemas.Style) string { return e.Name }))
	Demonstrations = ordered(permanent("demonstrations", func(e schemas.Pool) string { return e.Style }))
	Checkpoints    = ordered(permanent(schemas.TopicCheckpoints, func(e schemas.Checkpoint) string { return e.Model }))
	Sentences      = alsoJSON(permanent(schemas.TopicSentences, func(e schemas.Sentence) string { return schemas.SentenceID(e.Style, e.Text) }))
	References     = permanent("references", func(e schemas.Reference) string { return e.Style })
	Parked         = permanent("parked", func(e schemas.Parked) string { return e.Style })
	Replies        = permanent("replies", func(e schemas.Reply) string { return e.SentenceID })
	Pairs          = permanent("pairs", func(e schemas.Pair) string { return e.Style })
	Rejected       = permanent("rejected", func(e schemas.Rejection) string { return e.ID })
	Jobs           = permanent("training.jobs", func(e schemas.Job) string { return e.Model })
	Synthesis      = ordered(permanent("synthesis", func(e schemas.Synthesis) string { return e.Style }))
	Corrections    = alsoJSON(ordered(permanent("corrections", func(e schemas.Correction) string { return e.Style })))
	Erasures       = ordered(permanent("erasures", func(e schemas.Erasure) string { return e.Style }))
	Dead           = permanent("dead", func(e schemas.DeadLetter) string {
		return fmt.Sprintf("%s/%s/%d/%d", e.Stage, e.Topic, e.Partition, e.Offset)
	})
)

// Transient topics carry work from one stage to the next, and may expire.
var (
	Embedded          = transient("embedded", func(e schemas.Embedded) string { return e.ID })
	Accepted          = transient("accepted", func(e schemas.Accepted) string { return e.ID })
	Candidates        = transient("candidates", func(e schemas.Candidate) string { return e.ID })
	TrainingRequests  = transient("training.requests", func(e schemas.TrainingRequest) string { return e.Model })
	SynthesisRequests = transient("synthesis.requests", func(e schemas.SynthesisRequest) string { return e.Style })
	TransferRequests  = alsoJSON(transient(schemas.TopicTransferRequests, func(e schemas.TransferRequest) string { return e.ID }))
	TransferResults   = alsoJSON(transient(schemas.TopicTransferResults, func(e schemas.TransferResult) string { return e.ID }))
	Notices           = ordered(transient("notices", func(e schemas.Notice) string { return e.Stage }))
	Claims            = ordered(kept(time.Hour, "claims", func(e schemas.Claim) string { return e.Worker }))
)

// Entry is a topic, whatever its type.
type Entry struct {
	Name  string
	Topic streams.AnyTopic
	// Definition is the schema of its events, as a registry should have it.
	Definition string
	Decode     func(value []byte, schema string) (any, error)
	// Tail encodes what the topic holds. With follow, it goes on until ctx ends.
	Tail func(ctx context.Context, c *streams.Client, follow bool, out *json.Encoder) error
}

// All lists the topics in the order of the stream.
var All = []Entry{
	entry(Styles), entry(References), entry(Sentences), entry(Embedded), entry(Accepted), entry(Parked), entry(Demonstrations),
	entry(Replies), entry(Candidates), entry(Pairs), entry(TrainingRequests), entry(Jobs), entry(Checkpoints),
	entry(SynthesisRequests), entry(Synthesis), entry(TransferRequests), entry(TransferResults), entry(Corrections), entry(Rejected), entry(Dead), entry(Notices), entry(Claims), entry(Erasures),
}

// Named finds one of them.
func Named(name string) (Entry, bool) {
	for _, entry := range All {
		if entry.Name == name {
			return entry, true
		}
	}
	return Entry{}, false
}

func kept[E schemas.Event](retention time.Duration, name string, key func(E) string) streams.Topic[E] {
	codec := streams.Codec[E]{Schema: schemas.Schema[E](), Encode: schemas.Marshal[E], Decode: schemas.Unmarshal[E]}
	return streams.Topic[E]{Name: name, Key: key, Codec: codec, Retention: retention}
}

func permanent[E schemas.Event](name string, key func(E) string) streams.Topic[E] {
	return kept(0, name, key)
}

func transient[E schemas.Event](name string, key func(E) string) streams.Topic[E] {
	return kept(30*24*time.Hour, name, key)
}

func ordered[E any](topic streams.Topic[E]) streams.Topic[E] {
	topic.Ordered = true
	return topic
}

func entry[E schemas.Event](topic streams.Topic[E]) Entry {
	tail := func(ctx context.Context, c *streams.Client, follow bool, out *json.Encoder) error {
		if !follow {
			return topic.Scan(ctx, c, func(event E, _ streams.Record) error { return out.Encode(event) })
		}
		following, stop := context.WithCancelCause(ctx)
		defer topic.Follow(c, func(event E, _ streams.Record) {
			if err := out.Encode(event); err != nil {
				stop(err)
			}
		}).Close()
		<-following.Done()
		if ctx.Err() != nil {
			return nil
		}
		return context.Cause(following)
	}
	decode := func(value []byte, schema string) (any, error) { return topic.Codec.Decode(value, schema) }
	return Entry{topic.Name, topic, schemas.Definition[E](), decode, tail}
}
