package httpapi

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/time/rate"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/httpapi/console"
)

// mostClients bounds the rate limiters that are remembered.
const mostClients = 10_000

// guard turns away the requests that a web page, a stranger or a runaway client would make.
type guard struct {
	config.HTTP
	hosts []string

	mu      sync.Mutex
	clients map[string]*rate.Limiter
}

func newGuard(settings config.HTTP) *guard {
	g := &guard{HTTP: settings, clients: map[string]*rate.Limiter{}}
	for _, host := range append([]string{"localhost", settings.HTTPAddr}, settings.HTTPHosts...) {
		if name := hostName(host); name != "" {
			g.hosts = append(g.hosts, name)
		}
	}
	return g
}

func (g *guard) around(next http.Handler) http.Handler {
	return route(func(w http.ResponseWriter, r *http.Request) error {
		probe := r.URL.Path == healthPath || r.URL.Path == readyPath
		invited := g.invite(w, r)
		switch {
		case !g.knowsHost(r):
			return refusal{errorForbidden, fmt.Errorf("this server is not %.100q: add that name to http.hosts", r.Host)}
		case !invited && new(http.CrossOriginProtection).Check(r) != nil:
			return refusal{errorForbidden, errors.New("requests from other sites' pages are refused: those in http.origins may call /v1 and /styles")}
		case invited && r.Method == http.MethodOptions: // a browser asks first, and without the token
			w.Header().Set("Access-Control-Allow-Methods", r.Header.Get("Access-Control-Request-Method"))
			w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
			w.Header().Set("Access-Control-Max-Age", "600")
			w.WriteHeader(http.StatusNoContent)
		case !probe && !g.admits(r):
			w.Header().Set("Retry-After", "1")
			return refusal{errorRateLimited, fmt.Errorf("more than %g requests a second: slow down, or raise http.rate", g.HTTPRate)}
		case !probe && !console.IsPage(r) && !g.authorized(r): // the page holds no data, and asks for the token
			w.Header().Set("WWW-Authenticate", "Bearer")
			return refusal{errorUnauthorized, errors.New("send http.token in the header Authorization: Bearer")}
		default:
			w.Header().Set("X-Content-Type-Options", "nosniff")
			http.MaxBytesHandler(next, int64(g.HTTPMaxBody)).ServeHTTP(w, r)
		}
		return nil
	})
}

// invite lets a page of one of http.origins read the answer, be that a refusal. The console's routes are for no other page.
func (g *guard) invite(w http.ResponseWriter, r *http.Request) bool {
	w.Header().Add("Vary", "Origin")
	origin := r.Header.Get("Origin")
	if !slices.Contains(g.HTTPOrigins, origin) || !strings.HasPrefix(r.URL.Path, "/v1/") && !strings.HasPrefix(r.URL.Path, stylesPath) {
		return false
	}
	w.Header().Set("Access-Control-Allow-Origin", origin)
	w.Header().Set("Access-Control-Expose-Headers", "*")
	return true
}

// knowsHost stops a page whose own name has been pointed at this address.
func (g *guard) knowsHost(r *http.Request) bool {
	name := hostName(r.Host)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	ip := net.ParseIP(name)
	return slices.Contains(g.hosts, name) || ip.IsLoopback() || local != nil && local.IP.Equal(ip)
}

func hostName(address string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: address}).Hostname(), "."))
}

func (g *guard) admits(r *http.Request) bool {
	if g.HTTPRate == 0 {
		return true
	}
	client := hostName(r.RemoteAddr)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.clients[client] == nil {
		if len(g.clients) >= mostClients {
			clear(g.clients)
		}
		g.clients[client] = rate.NewLimiter(rate.Limit(g.HTTPRate), max(1, int(g.HTTPRate)))
	}
	return g.clients[client].Allow()
}

func (g *guard) authorized(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(g.HTTPToken))
	return g.HTTPToken == "" || strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
