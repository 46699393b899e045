package corpus

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

const (
	gzipMagic = "\x1f\x8b"
	zipMagic  = "PK\x03\x04"

	// Text shrinks to about a third. An archive may grow mostGrowth times, beyond its first freeGrowth bytes.
	mostGrowth = 200
	freeGrowth = 4 << 20
)

// unpack undoes gzip, once.
func (r *reading) unpack(raw io.Reader) (*bufio.Reader, error) {
	packed := &counter{Reader: raw}
	buffered := bufio.NewReaderSize(packed, sampleBytes)
	if start, _ := buffered.Peek(len(gzipMagic)); string(start) != gzipMagic {
		return buffered, nil
	}
	r.oneShot = true
	unpacked, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, damaged(r.name, err)
	}
	used := func() int64 { return packed.n - int64(buffered.Buffered()) }
	return bufio.NewReaderSize(&bounded{counter{Reader: unpacked}, r.name, used}, sampleBytes), nil
}

type counter struct {
	io.Reader
	n     int64
	lines int
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n += int64(n)
	c.lines += bytes.Count(p[:n], []byte("\n"))
	return n, err
}

// bounded stops an archive bomb.
type bounded struct {
	counter
	name   string
	packed func() int64
}

func (b *bounded) Read(p []byte) (int, error) {
	if b.n > freeGrowth+mostGrowth*b.packed() {
		return 0, bomb(b.name)
	}
	n, err := b.counter.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(b.name, err)
	}
	return n, err
}

func bomb(name string) error {
	return fmt.Errorf("%s unpacks to more than %d times its size, as an archive bomb does: if you trust it, unpack it yourself", name, mostGrowth)
}

func damaged(name string, cause error) error {
	return fmt.Errorf("%s is damaged or cut short (%w): fetch it again", name, cause)
}
