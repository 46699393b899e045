// Package qdranttest gives tests a Qdrant address: a real server's when
// IDIOLECT_TEST_QDRANT_URL is set, otherwise that of a loopback stand-in.
//
// The stand-in speaks the part of Qdrant's gRPC API that idiolect uses and is as
// strict as a server in strict mode. It shows how idiolect calls Qdrant, not how
// Qdrant behaves: it searches exactly and keeps nothing on disk.
package qdranttest

import (
	"context"
	"crypto/rand"
	"math"
	"net"
	"os"
	"testing"
	"time"

	"github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
)

// Start returns the URL of a Qdrant that lasts as long as the test. A real
// server is shared, so take collection names from [Collection].
func Start(t testing.TB) (url string) {
	t.Helper()
	if url := os.Getenv("IDIOLECT_TEST_QDRANT_URL"); url != "" {
		return url
	}
	return StandIn(t)
}

// Collection returns a collection name that no other test uses. On a real
// server the collection outlives the test, so use a disposable server.
func Collection() string { return "idiolect-test-" + rand.Text() }

// StandIn always starts a stand-in, and returns its URL. Interceptors can watch
// its requests or inject faults.
func StandIn(t testing.TB, interceptors ...grpc.UnaryServerInterceptor) (url string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(
		grpc.MaxRecvMsgSize(math.MaxInt32),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
		grpc.ChainUnaryInterceptor(interceptors...),
	)
	db := &database{collections: map[string]*collection{}}
	qdrant.RegisterQdrantServer(server, healthService{})
	qdrant.RegisterCollectionsServer(server, collectionsService{db: db})
	qdrant.RegisterPointsServer(server, pointsService{db: db})
	go func() { _ = server.Serve(listener) }() // its failure shows as failed requests
	t.Cleanup(server.Stop)
	return "http://" + listener.Addr().String()
}

type healthService struct {
	qdrant.UnimplementedQdrantServer
}

func (healthService) HealthCheck(context.Context, *qdrant.HealthCheckRequest) (*qdrant.HealthCheckReply, error) {
	return &qdrant.HealthCheckReply{Title: "Qdrant stand-in", Version: "1.17.0"}, nil
}
