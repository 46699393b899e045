package vectorstore

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	restPort = 6333
	grpcPort = 6334

	connectTimeout = 10 * time.Second
	requestTimeout = time.Minute
)

// A qdrantConn is a connection whose requests have deadlines and whose errors
// say what to do.
type qdrantConn struct {
	client  *qdrant.GrpcClient
	address string
	apiKey  string
	closed  atomic.Bool
}

func dialQdrant(cfg QdrantConfig) (*qdrantConn, error) {
	config, err := parseQdrantURL(cfg.URL)
	if err != nil {
		return nil, err
	}
	if strings.ContainsFunc(cfg.APIKey, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, errors.New("the Qdrant API key holds a line break or another character that cannot be sent; copy it again")
	}
	// gRPC's own back-off grows to two minutes, long after a server is back.
	reconnect := backoff.DefaultConfig
	reconnect.MaxDelay = 5 * time.Second
	config.APIKey = cfg.APIKey
	config.TLSConfig = &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: cfg.RootCAs}
	config.SkipCompatibilityCheck = true // it can block for a minute, and only logs
	config.KeepAliveTime, config.KeepAliveTimeout = 30, 20
	config.GrpcOptions = []grpc.DialOption{
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: connectTimeout}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		grpc.WithChainUnaryInterceptor(withDeadline),
	}
	c := &qdrantConn{address: config.Host + ":" + strconv.Itoa(config.Port), apiKey: cfg.APIKey}
	if c.client, err = qdrant.NewGrpcClient(config); err != nil {
		return nil, fmt.Errorf("connect to Qdrant at %s: %w", c.address, err)
	}
	return c, nil
}

// parseQdrantURL never quotes the address in an error, since a key may have
// been pasted into it.
func parseQdrantURL(address string) (*qdrant.Config, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	malformed := errors.New("the Qdrant address must look like http://host:6334, https://host:6334 or host:6334, with no path, user or key")
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, malformed
	}
	port, err := strconv.ParseUint(cmp.Or(u.Port(), strconv.Itoa(grpcPort)), 10, 16)
	if err != nil || port == 0 || u.User != nil || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return nil, malformed
	}
	if port == restPort {
		return nil, fmt.Errorf("the Qdrant address has the REST port %d, but idiolect speaks gRPC; use the gRPC port, usually %d", restPort, grpcPort)
	}
	host := u.Hostname()
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	return &qdrant.Config{Host: host, Port: int(port), UseTLS: u.Scheme == "https"}, nil
}

func withDeadline(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn,
	invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return invoke(ctx, method, request, reply, conn, options...)
}

func (c *qdrantConn) ready(ctx context.Context) error {
	if c.closed.Load() {
		return errClosed
	}
	return ctx.Err()
}

// failed explains a failed request. It does not wrap err, whose text comes from
// the server or a proxy and may repeat the key.
func (c *qdrantConn) failed(ctx context.Context, action string, err error) error {
	cause := c.ready(ctx)
	if deadline, ok := ctx.Deadline(); cause == nil && ok && !time.Now().Before(deadline) {
		cause = context.DeadlineExceeded // gRPC can notice before the context does
	}
	if cause == nil {
		reply := status.Convert(err)
		message := cmp.Or(reply.Message(), reply.Code().String())
		if c.apiKey != "" {
			message = strings.ReplaceAll(message, c.apiKey, "[key]")
		}
		cause = errors.New(message + remedy(reply.Code()))
		if strings.Contains(message, "x509:") {
			cause = errors.New(message + "; name the authority that signed its certificate")
		} else if reply.Code() == codes.Unavailable || reply.Code() == codes.DeadlineExceeded {
			cause = fmt.Errorf("%w: %w", ErrUnavailable, cause)
		}
	}
	return fmt.Errorf("cannot %s on Qdrant at %s: %w", action, c.address, cause)
}

func remedy(code codes.Code) string {
	switch code {
	case codes.Unauthenticated, codes.PermissionDenied:
		return "; check that the API key is set, correct and allowed to write"
	case codes.Unavailable, codes.DeadlineExceeded, codes.Unimplemented:
		return "; check that Qdrant is running, that this is its gRPC port (usually 6334), and whether it needs https://"
	}
	return ""
}

func (c *qdrantConn) Close() error {
	if c.closed.Swap(true) {
		return nil
	}
	return c.client.Close()
}
