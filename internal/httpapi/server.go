package httpapi

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/httpapi/console"
	"github.com/idiolect/idiolect/internal/model/portable"
)

const (
	healthPath = "/healthz"
	readyPath  = "/readyz"
)

// Server answers from the start of a process: that it is alive, and until Serve that it is not ready.
type Server struct {
	settings config.HTTP
	server   *http.Server
	listener net.Listener
	scheme   string
	drain    time.Duration
	routes   atomic.Pointer[http.ServeMux]
	ended    chan error
}

// Listen refuses an address that others can reach unless there is a token.
func Listen(settings config.HTTP, drain time.Duration) (*Server, error) {
	address, err := net.ResolveTCPAddr("tcp", settings.HTTPAddr)
	if err != nil {
		return nil, fmt.Errorf("http.addr must be a host and a port (%w)", err)
	}
	if !address.IP.IsLoopback() && settings.HTTPToken == "" {
		return nil, fmt.Errorf("http.addr %s is not a loopback address, so it needs a token: set http.token", settings.HTTPAddr)
	}
	s := &Server{settings: settings, drain: drain, ended: make(chan error, 1)}
	secure, err := serverTLS(settings.HTTPCertFile, settings.HTTPKeyFile)
	if err != nil {
		return nil, err
	}
	if s.listener, err = net.ListenTCP("tcp", address); err != nil {
		return nil, fmt.Errorf("cannot serve HTTP (%w): set http.addr to a free address, or to nothing", err)
	}
	if s.scheme = "http://"; secure != nil {
		s.scheme, s.listener = "https://", tls.NewListener(s.listener, secure)
	}
	s.server = &http.Server{
		Handler:           newGuard(settings).around(route(s.route)),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
	}
	go func() { s.ended <- s.server.Serve(s.listener) }()
	return s, nil
}

// URL is where it listens.
func (s *Server) URL() string { return s.scheme + s.listener.Addr().String() }

func (s *Server) route(w http.ResponseWriter, r *http.Request) error {
	routes := s.routes.Load()
	switch {
	case r.URL.Path == healthPath:
		return answer(w, http.StatusOK, map[string]bool{"ok": true}, nil)
	case routes == nil && console.IsPage(r): // which then says so, and tries again
		console.Serve(w, r)
	case routes == nil:
		w.Header().Set("Retry-After", "1")
		return refusal{errorUnavailable, errors.New("idiolect is starting")}
	case r.Method == http.MethodPost:
		ctx := propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
		ctx, span := otel.Tracer("github.com/idiolect/idiolect/httpapi").Start(ctx, "POST", trace.WithSpanKind(trace.SpanKindServer))
		defer span.End()
		r = r.WithContext(ctx)
		if routes.ServeHTTP(w, r); r.Pattern != "" {
			span.SetName(r.Pattern)
		}
	default:
		routes.ServeHTTP(w, r)
	}
	return nil
}

// Open starts answering.
func (s *Server) Open(services Services) {
	stopping, stop := context.WithCancel(context.Background())
	s.server.RegisterOnShutdown(stop)
	a := api{
		Services: services, settings: s.settings, batcher: newBatcher(services.Server.Transfer), served: services.Catalog.Generators, stopping: stopping,
		protected: services.Catalog.Protect.Protected(), correction: services.Server.Correction,
	}
	mux := a.muxOf(a.public())
	a.addConsole(mux)
	s.routes.Store(mux)
}

// OpenPortable starts answering the routes that need only a model.
func (s *Server) OpenPortable(exported *portable.Model) {
	a := api{
		settings: s.settings, batcher: newBatcher(exported.Transfer), served: exported.Generators, protected: exported.Serving().Protected,
		correction: func(_ context.Context, _, input string) (string, error) {
			return exported.Serving().Correction(input), nil
		},
	}
	s.routes.Store(a.muxOf(a.restyling()))
}

// Wait returns when ctx has ended and the requests under way have had the drain time to finish.
func (s *Server) Wait(ctx context.Context) error {
	select {
	case err := <-s.ended:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.drain)
	defer cancel()
	_ = s.server.Shutdown(draining) // Close sees to the rest
	return nil
}

// Close drops every connection.
func (s *Server) Close() error { return s.server.Close() }
