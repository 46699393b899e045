package pytorch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// GPU is the kind that a device's description starts with, or nothing for a CPU.
func GPU(device string) string {
	if kind, _, _ := strings.Cut(device, " "); kind != "cpu" {
		return kind
	}
	return ""
}

// Running is an adapter that PyTorch runs, for as long as the context that started it lasts.
type Running struct {
	mu     sync.Mutex
	conn   net.Conn
	exited func() error
}

// Start loads the folders of a base and its adapter on a device. The caller closes it.
func (t Trainer) Start(ctx context.Context, device, base, adapter string) (*Running, error) {
	dir, err := os.MkdirTemp("", "idiolect") // which no other user can enter
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	listener, err := net.Listen("unix", filepath.Join(dir, "adapter"))
	if err != nil {
		return nil, err
	}
	r := &Running{exited: sync.OnceValue(func() error {
		defer func() { _ = listener.Close() }()
		return t.call(ctx, "ran", new(struct{}), nil, "--run", device, base, adapter, listener.Addr().String())
	})}
	go func() { _ = r.exited() }()
	if r.conn, err = listener.Accept(); err != nil {
		return nil, fmt.Errorf("run the adapter on %s: %w", device, cmp.Or(r.exited(), err))
	}
	return r, nil
}

// Next decodes the top tokens after each prompt into a [][]inference.Next, which has one place for each.
func (r *Running) Next(ctx context.Context, prompts [][]int64, top int, into any) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	err := json.NewEncoder(r.conn).Encode(map[string]any{"prompts": prompts, "top": top})
	if err == nil {
		err = json.NewDecoder(r.conn).Decode(into)
	}
	if err != nil {
		return errors.Join(r.Close(), err)
	}
	return nil
}

// Close frees the device.
func (r *Running) Close() error {
	_ = r.conn.Close()
	return r.exited()
}
