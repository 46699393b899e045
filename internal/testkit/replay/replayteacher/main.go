// Command replayteacher serves a TSV file of pairs, and any of forward pairs, as a stand-in teacher on a loopback port.
// It prints its base URL, and when stopped, how many requests it answered.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"os/signal"
	"syscall"

	"github.com/idiolect/idiolect/internal/testkit/replay"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: replayteacher PAIRS.tsv [FORWARD.tsv]...")
	}
	teacher, err := replay.Load(os.Args[1], os.Args[2:]...)
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server := httptest.NewServer(teacher)
	defer server.Close()
	fmt.Println(server.URL + "/v1")
	<-ctx.Done()
	requests, sentences := teacher.Asked()
	log.Printf("answered %d requests for %d distinct sentences", requests, sentences)
}
