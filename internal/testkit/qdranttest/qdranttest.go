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
	"crypto/tls"
	"math"
	"net"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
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
	return "http://" + serve(t, grpc.ChainUnaryInterceptor(interceptors...))
}

// SecureStandIn starts a stand-in that speaks TLS and wants an API key.
func SecureStandIn(t testing.TB, certificate tls.Certificate, key string) (url string) {
	t.Helper()
	guard := func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		if !slices.Contains(metadata.ValueFromIncomingContext(ctx, "api-key"), key) {
			return nil, status.Error(codes.Unauthenticated, "invalid API key")
		}
		return handle(ctx, request)
	}
	return "https://" + serve(t, grpc.Creds(credentials.NewServerTLSFromCert(&certificate)), grpc.UnaryInterceptor(guard))
}

func serve(t testing.TB, options ...grpc.ServerOption) (address string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(append(options,
		grpc.MaxRecvMsgSize(math.MaxInt32),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
	)...)
	db := &database{collections: map[string]*collection{}}
	qdrant.RegisterQdrantServer(server, healthService{})
	qdrant.RegisterCollectionsServer(server, collectionsService{db: db})
	qdrant.RegisterPointsServer(server, pointsService{db: db})
	go func() { _ = server.Serve(listener) }() // its failure shows as failed requests
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

type healthService struct {
	qdrant.UnimplementedQdrantServer
}

func (healthService) HealthCheck(context.Context, *qdrant.HealthCheckRequest) (*qdrant.HealthCheckReply, error) {
	return &qdrant.HealthCheckReply{Title: "Qdrant stand-in", Version: "1.17.0"}, nil
}
