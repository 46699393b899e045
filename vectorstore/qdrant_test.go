package vectorstore

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/qdrant/go-client/qdrant"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/idiolect/idiolect/internal/testkit/qdranttest"
)

// A fault answers a request in the stand-in's place, or passes it on with nil, nil.
type fault func(ctx context.Context, method string) (any, error)

func standInWith(t *testing.T, f fault) QdrantConfig {
	url := qdranttest.StandIn(t, func(ctx context.Context, request any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
		if reply, err := f(ctx, path.Base(info.FullMethod)); reply != nil || err != nil {
			return reply, err
		}
		return next(ctx, request)
	})
	return QdrantConfig{URL: url, Collection: "test"}
}

func TestQdrantAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"http://db:7000":    "db 7000 false",
		"https://db.test/":  "db.test 6334 true",
		"db:6334":           "db 6334 false",
		"db":                "db 6334 false",
		"http://[::1]:6334": "[::1] 6334 false",
	} {
		config, err := parseQdrantURL(address)
		check(t, err)
		if got := fmt.Sprint(config.Host, " ", config.Port, " ", config.UseTLS); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
	for _, address := range []string{"", "ftp://db", "db:0", "db:70000", "db:secret", "http://me:secret@db", "db/secret", "db?key=secret"} {
		_, err := parseQdrantURL(address)
		wantError(t, err, "must look like")
		if strings.Contains(err.Error(), "secret") {
			t.Errorf("%v repeats the address", err)
		}
	}
	_, err := parseQdrantURL("http://db:6333")
	wantError(t, err, "REST port", "6334")
}

func TestQdrantPointIDsAreStable(t *testing.T) {
	if got := (identity{"sentence", "abc"}).uuid(); got != "a3f37d09-6c7f-589f-a774-aa2bcab1e96e" {
		t.Errorf("got %s: existing collections would get every point twice", got)
	}
}

func TestQdrantUnreachable(t *testing.T) {
	notGRPC := httptest.NewServer(http.NotFoundHandler())
	defer notGRPC.Close()
	open := qdrantAt(t, QdrantConfig{URL: notGRPC.URL, Collection: "test"})
	_, err := open(testSpace)
	wantError(t, err, notGRPC.Listener.Addr().String(), "gRPC port")
	notGRPC.Close()
	_, err = open(testSpace)
	wantError(t, err, notGRPC.Listener.Addr().String(), "Qdrant is running")
}

func TestQdrantWorkersRaceToCreate(t *testing.T) {
	open := qdrantAt(t, QdrantConfig{URL: qdranttest.Start(t), Collection: qdranttest.Collection()})
	var group errgroup.Group
	for n := range 8 {
		group.Go(func() error {
			s, err := open(testSpace)
			if err != nil {
				return err
			}
			return errors.Join(s.Upsert(t.Context(), points(n, n+1)), s.Close())
		})
	}
	check(t, group.Wait())
	wantPoints(t, mustOpen(t, open), Filter{}, points(0, 8))
}

// The loser of a race finds no collection, cannot create it, and then cannot
// read it until the winner has made its shards.
func TestQdrantLosesTheRace(t *testing.T) {
	script := make(chan codes.Code, 3)
	open := qdrantAt(t, standInWith(t, func(_ context.Context, method string) (any, error) {
		if method == "Get" && len(script) > 0 {
			return nil, status.Error(<-script, "not yet")
		}
		return nil, nil
	}))
	check(t, mustOpen(t, open).Upsert(t.Context(), points(0, 2)))
	script <- codes.NotFound
	script <- codes.Internal
	script <- codes.Internal
	wantPoints(t, mustOpen(t, open), Filter{}, points(0, 2))
}

func TestQdrantAddsMissingIndexes(t *testing.T) {
	var refused atomic.Bool
	open := qdrantAt(t, standInWith(t, func(_ context.Context, method string) (any, error) {
		if method == "CreateFieldIndex" && !refused.Swap(true) {
			return nil, status.Error(codes.Aborted, "interrupted")
		}
		return nil, nil
	}))
	_, err := open(testSpace)
	wantError(t, err, "index the field", "interrupted")
	wantPoints(t, mustOpen(t, open), Filter{"pirate", "demo"}, nil)
}

func TestQdrantRefusesCollections(t *testing.T) {
	url := qdranttest.Start(t)
	conn, err := dialQdrant(QdrantConfig{URL: url})
	check(t, err)
	defer func() { check(t, conn.Close()) }()
	for want, owner := range map[string]map[string]*qdrant.Value{
		"not created by idiolect": nil,
		"newer idiolect":          {metadataFormat: qdrant.NewValueInt(collectionFormat + 1)},
	} {
		name := qdranttest.Collection()
		_, err := conn.client.Collections().Create(t.Context(), &qdrant.CreateCollection{
			CollectionName: name,
			VectorsConfig:  qdrant.NewVectorsConfig(&qdrant.VectorParams{Size: 19, Distance: qdrant.Distance_Cosine}),
			Metadata:       owner,
		})
		check(t, err)
		_, err = OpenQdrant(t.Context(), QdrantConfig{URL: url, Collection: name}, testSpace)
		wantError(t, err, name, want)
	}
	_, err = OpenQdrant(t.Context(), QdrantConfig{URL: url, Collection: "owner/model"}, testSpace)
	wantError(t, err, "owner/model")
	_, err = OpenQdrant(t.Context(), QdrantConfig{URL: url}, testSpace)
	wantError(t, err, "no collection")
}

func TestQdrantRefusesAnOldServer(t *testing.T) {
	cfg := standInWith(t, func(_ context.Context, method string) (any, error) {
		if method != "HealthCheck" {
			t.Errorf("%s was called on an old server", method)
			return nil, nil
		}
		return &qdrant.HealthCheckReply{Version: "1.15.5"}, nil
	})
	_, err := OpenQdrant(t.Context(), cfg, testSpace)
	wantError(t, err, "1.15.5", "1.16 or later")
}

func TestQdrantKey(t *testing.T) {
	cfg := standInWith(t, func(ctx context.Context, _ string) (any, error) {
		if key := strings.Join(metadata.ValueFromIncomingContext(ctx, "api-key"), ""); key != "right-secret" {
			return nil, status.Errorf(codes.Unauthenticated, "%s is not a key", key)
		}
		return nil, nil
	})
	for _, cfg.APIKey = range []string{"", "wrong-secret", "right-secret\n"} {
		_, err := OpenQdrant(t.Context(), cfg, testSpace)
		wantError(t, err, "API key")
		if strings.Contains(err.Error(), "secret") {
			t.Errorf("%v shows the key", err)
		}
	}
	cfg.APIKey = "right-secret"
	mustOpen(t, qdrantAt(t, cfg))
}

func TestQdrantFailuresAfterOpening(t *testing.T) {
	var current atomic.Pointer[fault]
	s := mustOpen(t, qdrantAt(t, standInWith(t, func(ctx context.Context, method string) (any, error) {
		if _, ok := ctx.Deadline(); !ok {
			t.Errorf("%s has no deadline", method)
		}
		if f := current.Load(); f != nil {
			return (*f)(ctx, method)
		}
		return nil, nil
	})))
	set := func(f fault) { current.Store(&f) }
	each := calls(s, Filter{})

	set(func(context.Context, string) (any, error) { return nil, status.Error(codes.Unavailable, "restarting") })
	for _, call := range each {
		wantError(t, call(t.Context()), "restarting")
	}

	set(func(ctx context.Context, _ string) (any, error) {
		<-ctx.Done()
		return nil, status.FromContextError(ctx.Err()).Err()
	})
	for name, call := range each {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if err := call(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s on a stalled server: %v", name, err)
		}
		cancel()
	}

	set(func(context.Context, string) (any, error) {
		return &qdrant.PointsOperationResponse{Result: &qdrant.UpdateResult{Status: qdrant.UpdateStatus_WaitTimeout}}, nil
	})
	wantError(t, each["Upsert"](t.Context()), "not completed")

	set(func(context.Context, string) (any, error) { return &qdrant.QueryBatchResponse{}, nil })
	wantError(t, each["Search"](t.Context()), "0 answers")

	current.Store(nil)
	for _, call := range each {
		check(t, call(t.Context()))
	}
}
