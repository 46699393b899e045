package streams_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/idiolect/idiolect/streams"
)

func textTopic(name string) streams.Topic[string] {
	return streams.Topic[string]{Name: name, Key: strings.ToLower, Codec: streams.Codec[string]{
		Encode: func(text string) ([]byte, error) { return []byte(text), nil },
		Decode: func(value []byte, _ string) (string, error) { return string(value), nil },
	}}
}

// A stage turns one topic into another, and a view follows the results. With Brokers in place of Dir, the same runs on a cluster.
func Example() {
	dir, err := os.MkdirTemp("", "broker")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	quiet, loud := textTopic("quiet"), textTopic("loud")
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	client, err := streams.Open(ctx, streams.Config{Dir: dir}, quiet, loud)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = client.Close() }()

	view := loud.Follow(client, func(text string, _ streams.Record) {
		fmt.Println(text)
		stop()
	})
	defer view.Close()
	if err := quiet.Publish(ctx, client, "good morning"); err != nil {
		log.Fatal(err)
	}
	err = streams.Stage[string, string]{
		Name: "shout", In: quiet, Out: []streams.AnyTopic{loud},
		Handle: func(_ context.Context, batch []string) ([]string, error) {
			return []string{strings.ToUpper(batch[0])}, nil
		},
		Dead: func(_ context.Context, failure streams.Failure) error {
			log.Println("given up:", failure.Cause)
			return nil
		},
	}.Run(ctx, client)
	if err != nil {
		log.Fatal(err)
	}
	// Output: GOOD MORNING
}
