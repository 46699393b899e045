package streams

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	"github.com/twmb/franz-go/pkg/kfake"
)

const (
	diskReserve = 32 << 20
	// segmentBytes is what expires at a time, and the most that one damaged file can take with it.
	segmentBytes = 8 << 20
)

// embedded reaches the one broker of a folder. Whichever process holds the folder's lock runs
// the broker and the others connect to it. When it leaves, the next one to dial takes over.
type embedded struct {
	dir, listen string
	login       Login

	mu      sync.Mutex
	lock    *flock.Flock
	cluster *kfake.Cluster // nil while another process has the broker
	closed  bool
	expiry  *time.Timer
}

// dial ignores the address that Kafka's metadata gave, which a takeover may have outdated.
func (e *embedded) dial(ctx context.Context, network, _ string) (net.Conn, error) {
	address, err := e.address(ctx)
	if err != nil {
		return nil, err
	}
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	} else if err := e.logIn(conn); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// address starts the broker, or waits until the process that is starting it says where it listens.
func (e *embedded) address(ctx context.Context) (string, error) {
	for {
		address, err := e.startOrFind()
		if !errors.Is(err, errStarting) {
			return address, err
		}
		if !sleep(ctx, 50*time.Millisecond) {
			return "", ctx.Err()
		}
	}
}

var errStarting = errors.New("the broker is starting")

func (e *embedded) startOrFind() (string, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return "", net.ErrClosed
	}
	if e.cluster != nil {
		return e.cluster.ListenAddrs()[0], nil
	}
	if err := os.MkdirAll(e.dir, 0o700); err != nil {
		return "", fmt.Errorf("cannot create the broker's folder: %w", err)
	}
	e.lock = flock.New(filepath.Join(e.dir, "lock"))
	locked, err := e.lock.TryLock()
	if err != nil {
		return "", fmt.Errorf("cannot lock the broker's folder: %w", err)
	}
	if !locked {
		address, err := os.ReadFile(e.addressFile())
		if errors.Is(err, fs.ErrNotExist) {
			err = errStarting
		}
		return string(address), err
	}
	if err := e.start(); err != nil {
		return "", errors.Join(fmt.Errorf("cannot start the embedded broker in %s: %w", e.dir, err), e.stop())
	}
	return e.cluster.ListenAddrs()[0], nil
}

func (e *embedded) start() error {
	last, _ := os.ReadFile(e.addressFile())
	_ = os.Remove(e.addressFile()) // its port may belong to anyone by now
	listener, err := e.listener(string(last))
	if err != nil {
		return err
	}
	before := e.survey()
	options, err := e.guard(listener)
	if err == nil {
		e.cluster, err = kfake.NewCluster(append(options,
			kfake.NumBrokers(1), kfake.DataDir(filepath.Join(e.dir, "data")), kfake.SyncWrites(),
			kfake.BrokerConfigs(map[string]string{
				"offsets.retention.minutes": "52560000", // a century
				"log.segment.bytes":         strconv.Itoa(segmentBytes),
			}),
		)...)
	}
	if err != nil {
		_ = listener.Close()
		return err
	}
	if e.login.Password != "" {
		if err := e.offerFirstHandshake(listener.Addr().String()); err != nil {
			return err
		}
	}
	if err := e.inspect(before); err != nil {
		return err
	}
	go debug.FreeOSMemory() // loading held the whole log for a moment
	return renameio.WriteFile(e.addressFile(), []byte(e.cluster.ListenAddrs()[0]), 0o600)
}

// listener keeps the last port when it can, so that subscribers find the broker after a restart.
func (e *embedded) listener(last string) (net.Listener, error) {
	if e.listen != "" {
		return net.Listen("tcp", e.listen)
	}
	if _, port, err := net.SplitHostPort(last); err == nil {
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			return listener, nil
		}
	}
	return net.Listen("tcp", "127.0.0.1:0")
}

// checkRoom keeps writes off a disk that is about to fill, since the embedded broker does not report every failed one.
func (c *Client) checkRoom() error {
	var disk syscall.Statfs_t
	if c.embedded != nil && syscall.Statfs(c.embedded.dir, &disk) == nil && disk.Bavail*uint64(disk.Bsize) < diskReserve {
		return fmt.Errorf("the disk that holds %s has under %d MiB free: make room", c.embedded.dir, diskReserve>>20)
	}
	return nil
}

func (e *embedded) addressFile() string { return filepath.Join(e.dir, "address") }

func (e *embedded) close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed = true; e.expiry != nil {
		e.expiry.Stop()
	}
	return e.stop()
}

func (e *embedded) stop() error {
	if e.cluster != nil {
		e.cluster.Close()
		e.cluster = nil
	}
	return e.lock.Unlock()
}
