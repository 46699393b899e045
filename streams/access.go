package streams

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/google/renameio/v2"
	"github.com/prometheus/procfs"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Login opens the embedded broker to whoever gives it, by SASL PLAIN or SCRAM. Without one, only its owner's programs get in.
type Login struct{ Username, Password string }

// folderUser is who the clients of the broker's own folder log in as, with the password that they find there.
const folderUser = "idiolect.folder"

// The states of a socket in Linux's table.
const established, listening = 1, 10

func (e *embedded) passwordFile() string { return filepath.Join(e.dir, "password") }

// guard returns the options that keep other users out: by a login, or else by who owns the other end of each connection.
func (e *embedded) guard(listener net.Listener) ([]kfake.Opt, error) {
	address := listener.Addr().(*net.TCPAddr)
	if e.login.Password == "" && !address.IP.IsLoopback() {
		return nil, fmt.Errorf("%s is a network address, and so needs a login: set kafka.sasl, kafka.username and kafka.password, or listen on 127.0.0.1", e.listen)
	}
	// The broker would take the logins of its last run over those that it is given.
	if err := errors.Join(os.RemoveAll(filepath.Join(e.dir, "data", "sasl.json")), os.RemoveAll(e.passwordFile())); err != nil {
		return nil, err
	}
	on := func(l net.Listener) kfake.Opt {
		return kfake.ListenFn(func(string, string) (net.Listener, error) { return l, nil })
	}
	if e.login.Password == "" && ownSocket(listening, address, 0) { // which only Linux shows
		return []kfake.Opt{on(ownersOnly{listener})}, nil
	}
	password := rand.Text()
	options := []kfake.Opt{on(listener), kfake.EnableSASL(), kfake.Superuser("PLAIN", folderUser, password)}
	if e.login.Password != "" {
		for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
			options = append(options, kfake.Superuser(mechanism, e.login.Username, e.login.Password))
		}
	}
	return options, renameio.WriteFile(e.passwordFile(), []byte(password), 0o600)
}

// logIn is done below kafka-go, which would have to be told once and for all, and the broker may pass to a process with other settings.
func (e *embedded) logIn(conn net.Conn) error {
	password, err := os.ReadFile(e.passwordFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	err = errors.Join(err, conn.SetDeadline(time.Now().Add(requestTimeout)))
	for _, request := range []kmsg.Request{
		&kmsg.SASLHandshakeRequest{Version: 1, Mechanism: "PLAIN"},
		&kmsg.SASLAuthenticateRequest{SASLAuthBytes: []byte(strings.Join([]string{"", folderUser, string(password)}, "\x00"))},
	} {
		if err == nil { // a refusal shows at the next request
			_, err = exchange(conn, request)
		}
	}
	return errors.Join(err, conn.SetDeadline(time.Time{}))
}

// exchange returns the body of the response to a request of a version that has no tags.
func exchange(conn net.Conn, request kmsg.Request) ([]byte, error) {
	var header struct{ Size, Correlation int32 }
	if _, err := conn.Write(kmsg.NewRequestFormatter().AppendRequest(nil, request, 0)); err != nil {
		return nil, err
	} else if err := binary.Read(conn, binary.BigEndian, &header); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(conn, int64(header.Size)-4))
}

// offerFirstHandshake has the broker list version 0 of the SASL handshake, as Apache Kafka does. librdkafka logs in only where that is listed, and then uses version 1.
func (e *embedded) offerFirstHandshake(address string) error {
	conn, err := net.DialTimeout("tcp", address, requestTimeout)
	if err != nil {
		return err
	}
	var offered kmsg.ApiVersionsResponse
	body, err := exchange(conn, new(kmsg.ApiVersionsRequest))
	if err = errors.Join(err, conn.Close(), offered.ReadFrom(body)); err != nil {
		return err
	}
	for i, key := range offered.ApiKeys {
		if key.ApiKey == kmsg.SASLHandshake.Int16() {
			offered.ApiKeys[i].MinVersion = 0
		}
	}
	cluster := e.cluster
	cluster.ControlKey(kmsg.ApiVersions.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		response := request.ResponseKind().(*kmsg.ApiVersionsResponse)
		response.ApiKeys = offered.ApiKeys
		return response, nil, request.GetVersion() <= 3 // librdkafka's
	})
	return nil
}

// ownersOnly reads nothing from another user's program.
type ownersOnly struct{ net.Listener }

func (l ownersOnly) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return checked{conn, sync.OnceValue(func() bool {
		return ownSocket(established, conn.RemoteAddr().(*net.TCPAddr), conn.LocalAddr().(*net.TCPAddr).Port)
	})}, nil
}

type checked struct {
	net.Conn
	own func() bool
}

func (c checked) Read(p []byte) (int, error) {
	if !c.own() {
		return 0, errors.Join(fs.ErrPermission, c.Close())
	}
	return c.Conn.Read(p)
}

// ownSocket reports whether this user has a socket in a state, at an address, and towards a port. One that was closed shows as root's, so the state counts.
func ownSocket(state uint64, at *net.TCPAddr, port int) bool {
	proc, err := procfs.NewDefaultFS()
	for try := 0; err == nil && try < 5; try++ { // the table skips lines if it changes while it is read
		for _, read := range []func() (procfs.NetTCP, error){proc.NetTCP, proc.NetTCP6} { //nolint:staticcheck // netlink is faster, but sandboxes such as gVisor lack it
			table, _ := read() // a machine may lack IPv6
			for _, s := range table {
				if s.St == state && s.LocalPort == uint64(at.Port) && s.LocalAddr.Equal(at.IP) && s.RemPort == uint64(port) {
					return s.UID == uint64(os.Geteuid())
				}
			}
		}
	}
	return false
}
