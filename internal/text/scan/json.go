package scan

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

const mostDepth = 100

// JSON scans one value after another, and holds no more than the one that it is asked for.
type JSON struct {
	Line int // that it has reached
	// Passed, if set, is given all the bytes in order, but for those of the strings that Next returns.
	Passed func(raw string)

	decoder *json.Decoder
	source  *bufio.Reader
	held    []byte // what has been read beyond offset
	offset  int64
	depth   int
}

// NewJSON starts on a text.
func NewJSON(text io.Reader) *JSON {
	j := &JSON{Line: 1, source: bufio.NewReader(text)}
	j.decoder = json.NewDecoder(readerFunc(j.read))
	j.decoder.UseNumber()
	return j
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (j *JSON) read(p []byte) (int, error) {
	if len(j.held) > MostBytes {
		return 0, tooLong(j.Line)
	}
	n, err := j.source.Read(p[:min(len(p), 64<<10)])
	j.held = append(j.held, p[:n]...)
	return n, err
}

// take returns the bytes up to an offset.
func (j *JSON) take(offset int64) []byte {
	taken := j.held[:offset-j.offset]
	j.Line, j.held, j.offset = j.Line+bytes.Count(taken, []byte("\n")), j.held[len(taken):], offset
	return taken
}

func (j *JSON) pass(offset int64) {
	if taken := j.take(offset); j.Passed != nil && len(taken) > 0 {
		j.Passed(string(taken))
	}
}

func (j *JSON) fault(err error) error {
	if _, syntax := errors.AsType[*json.SyntaxError](err); !syntax && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	j.take(j.decoder.InputOffset())
	return Fault{j.Line, fmt.Sprintf("is not JSON, or is cut short (%v): mend it, or give another format", err)}
}

// All calls visit before each value of the text, which it must take with Next or Value.
func (j *JSON) All(visit func() error) error {
	for j.decoder.More() {
		if err := visit(); err != nil {
			return err
		}
	}
	if _, err := j.decoder.Token(); !errors.Is(err, io.EOF) {
		return j.fault(err)
	}
	j.pass(j.offset + int64(len(j.held)))
	return nil
}

// Next takes a value, and gives a string as it is written too. Of an object or an array it takes the bracket, and Each must follow.
func (j *JSON) Next() (token json.Token, raw string, _ error) {
	token, err := j.decoder.Token()
	if err != nil {
		return nil, "", j.fault(err)
	} else if _, isText := token.(string); isText {
		j.pass(j.offset + int64(bytes.IndexByte(j.held, '"')))
		return token, string(j.take(j.decoder.InputOffset())), nil
	}
	j.pass(j.decoder.InputOffset())
	return token, "", nil
}

// Each calls visit before each value in the object or array that a token has opened, with its key if it has one. Any other token has none.
func (j *JSON) Each(opened json.Token, visit func(key string) error) (err error) {
	if opened != json.Delim('{') && opened != json.Delim('[') {
		return nil
	} else if j.depth++; j.depth > mostDepth {
		return Fault{j.Line, fmt.Sprintf("is nested more than %d deep, which is the limit: flatten it", mostDepth)}
	}
	for j.decoder.More() {
		var key json.Token
		if opened == json.Delim('{') {
			if key, err = j.decoder.Token(); err != nil {
				return j.fault(err)
			}
			j.pass(j.decoder.InputOffset())
		}
		name, _ := key.(string)
		if err := visit(name); err != nil {
			return err
		}
	}
	j.depth--
	_, _, err = j.Next()
	return err
}

// Value takes a value whole, and gives the line that it starts on.
func (j *JSON) Value() (value json.RawMessage, line int, _ error) {
	if err := j.decoder.Decode(&value); err != nil {
		return nil, 0, j.fault(err)
	}
	j.pass(j.decoder.InputOffset())
	return value, j.Line - bytes.Count(value, []byte("\n")), nil
}

// ArrayNext reports whether the value after a key is an array.
func (j *JSON) ArrayNext() bool {
	const nearby = 256
	unread, _ := j.source.Peek(nearby)
	return bytes.HasPrefix(bytes.TrimLeft(slices.Concat(j.held[:min(len(j.held), nearby)], unread), ": \t\r\n"), []byte("["))
}
