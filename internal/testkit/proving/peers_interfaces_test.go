//go:build proving

package proving

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// benchCommand gives the pace of lines and of a table, without the time that any run takes to start.
func benchCommand(b *testing.B, s *site, texts []string, call func(...string)) {
	transfer := func(input string, args ...string) float64 {
		command := s.command(s.home, append([]string{"transfer", "--style", "pirate"}, args...)...)
		command.Stdin = strings.NewReader(input)
		return seconds(func() { output(b, command) })
	}
	start := min(transfer("Yes."), transfer("Yes."))
	fmt.Printf("transfer gives a first sentence after %.1f s.\n", start)

	var table bytes.Buffer
	rows := [][]string{{"id", "text"}}
	for i, text := range texts {
		rows = append(rows, []string{fmt.Sprint(i), text})
	}
	check(b, csv.NewWriter(&table).WriteAll(rows))
	n, alone := float64(len(texts)), seconds(func() { call(texts...) })
	for work, took := range map[string]float64{
		"Lines through transfer":   transfer(strings.Join(texts, "\n")) - start,
		"A table through transfer": transfer(table.String(), "--input", "-", "--format", "csv", "--column", "text") - start,
	} {
		row(work, "the model call alone", "sentences/s", n/took, n/alone, alone/took)
	}

	var long []string
	for i := 0; i+8 <= len(texts)/2; i += 8 {
		long = append(long, strings.NewReplacer(". ", "; ", "? ", "; ", "! ", "; ").Replace(strings.Join(texts[i:i+8], " ")))
	}
	words := func(texts []string) float64 { return float64(len(strings.Fields(strings.Join(texts, " ")))) }
	pace := words(long) / seconds(func() { call(long...) })
	row(fmt.Sprintf("Sentences of %.0f words", words(long)/float64(len(long))), "short ones", "words/s", pace, words(texts)/alone, pace*alone/words(texts))
}

// benchRequests has single requests take turns with the call alone, so that all meet the same noise.
func benchRequests(b *testing.B, s *site, texts []string, call func(...string)) {
	w, client := s.up(s.home, "--stages", "serve"), s.connect()
	w.transfer(b, "pirate") // which loads the model
	results := make(chan schemas.TransferResult, 1)
	defer topics.TransferResults.Follow(client, func(result schemas.TransferResult, _ streams.Record) { results <- result }).Close()
	var alone, overHTTP, overKafka []float64
	for i, text := range texts {
		request := schemas.TransferRequest{ID: fmt.Sprint(i), Style: "pirate", Text: text}
		alone = append(alone, seconds(func() { call(text) }))
		overHTTP = append(overHTTP, seconds(func() {
			body, err := json.Marshal(request)
			check(b, err)
			response, err := http.Post(w.url(b)+"/v1/transfer", "application/json", bytes.NewReader(body))
			if check(b, err); response.Body.Close() != nil || response.StatusCode != http.StatusOK {
				b.Fatal(response.Status)
			}
		}))
		overKafka = append(overKafka, seconds(func() {
			check(b, topics.TransferRequests.Publish(b.Context(), client, request))
			if result := <-results; result.Error != "" {
				b.Fatal(result.Message)
			}
		}))
	}
	for work, took := range map[string][]float64{"One sentence over HTTP": overHTTP, "One sentence over Kafka": overKafka} {
		row(work, "the model call alone", "median ms", milliseconds(took, 50), milliseconds(alone, 50), milliseconds(alone, 50)/milliseconds(took, 50))
	}
}
