// Command subscriber is a downstream service: it prints every restyled text on the results
// topic, with the checkpoint that wrote it. Given -style, it also sends each line of its
// standard input as a request. It needs only a Kafka client and package schemas.
//
//	go run ./examples/subscriber -brokers "$(cat ~/.idiolect/broker/address)" -style pirate
package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/idiolect/idiolect/schemas"
)

func main() {
	brokers := flag.String("brokers", "localhost:9092", "Kafka's addresses; idiolect up logs them")
	prefix := flag.String("prefix", schemas.DefaultPrefix, "the kafka.prefix setting")
	group := flag.String("group", "example-subscriber", "this service's consumer group")
	style := flag.String("style", "", "send each line of standard input as a request for this style")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	addresses := strings.Split(*brokers, ",")
	if *style != "" {
		go func() {
			if err := request(ctx, addresses, *prefix, *style); err != nil && ctx.Err() == nil {
				log.Fatal(err)
			}
		}()
	}
	if err := subscribe(ctx, addresses, *prefix, *group); ctx.Err() == nil {
		log.Fatal(err)
	}
}

func subscribe(ctx context.Context, brokers []string, prefix, group string) error {
	reader := kafka.NewReader(kafka.ReaderConfig{
		Brokers: brokers, GroupID: group, Topic: prefix + schemas.TopicTransferResults, MaxWait: 500 * time.Millisecond,
	})
	defer func() { _ = reader.Close() }()
	for {
		message, err := reader.FetchMessage(ctx)
		if err != nil {
			return err
		}
		// The header lets this program read results that a later release writes with more fields.
		var schema string
		for _, header := range message.Headers {
			if header.Key == schemas.SchemaHeader {
				schema = string(header.Value)
			}
		}
		switch result, err := schemas.Unmarshal[schemas.TransferResult](message.Value, schema); {
		case len(message.Value) == 0: // a tombstone
		case err != nil:
			log.Printf("offset %d: %v", message.Offset, err)
		case result.Error != "":
			fmt.Printf("%s\t%s\n", result.Error, result.Message)
		default:
			fmt.Printf("%s\t%s\n", result.Checkpoint, result.Text)
		}
		if err := reader.CommitMessages(ctx, message); err != nil {
			return err
		}
	}
}

func request(ctx context.Context, brokers []string, prefix, style string) error {
	writer := &kafka.Writer{
		Addr: kafka.TCP(brokers...), Topic: prefix + schemas.TopicTransferRequests,
		RequiredAcks: kafka.RequireAll, BatchTimeout: time.Millisecond,
	}
	defer func() { _ = writer.Close() }()
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		id := rand.Text()
		value, err := schemas.Marshal(schemas.TransferRequest{ID: id, Style: style, Text: lines.Text()})
		if err != nil {
			return err
		}
		if err := writer.WriteMessages(ctx, kafka.Message{Key: []byte(id), Value: value}); err != nil {
			return err
		}
	}
	return lines.Err()
}
