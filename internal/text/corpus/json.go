package corpus

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/text/scan"
)

// json reads JSON Lines, an array, or an object that holds one. Each item is an object, or a sentence.
func (r *reading) json(text *bufio.Reader, sample []byte) error {
	first, rest, _ := bytes.Cut(bytes.TrimSpace(sample), []byte("\n"))
	var record map[string]json.RawMessage
	lines := json.Unmarshal(first, &record) == nil && (len(rest) > 0 || r.holdsText(record))
	if r.Format == "jsonl" && !bytes.HasPrefix(first, []byte("[")) && string(bytes.TrimSpace(first)) != "{" || lines {
		r.Format = "jsonl"
		for number, line := range r.lines(text) {
			if !blank(line) {
				r.item(number, []byte(line))
			}
		}
		return nil
	}
	r.oneShot = true
	j := scan.NewJSON(text)
	return j.All(func() error {
		switch token, _, err := j.Next(); {
		case err != nil:
			return err
		case token == json.Delim('['):
			return r.items(j)
		case token == json.Delim('{'):
			return r.members(j)
		}
		r.problem(j.Line, errors.New("it is not a JSON object or string"))
		return nil
	})
}

func (r *reading) items(j *scan.JSON) error {
	return j.Each(json.Delim('['), func(string) error {
		item, line, err := j.Value()
		if err == nil {
			r.item(line, item)
		}
		return err
	})
}

// members reads an object's first array as the records. An object without one is itself a record.
func (r *reading) members(j *scan.JSON) error {
	const mostFields = 1000
	record, listed, line := map[string]json.RawMessage{}, "", j.Line
	err := j.Each(json.Delim('{'), func(name string) error {
		if _, wanted := r.locate([]string{name}); j.ArrayNext() && listed == "" && (wanted || !r.holdsText(record)) {
			if _, _, err := j.Next(); err != nil {
				return err
			}
			listed = name
			r.note("read the list %q", name)
			return r.items(j)
		}
		value, at, err := j.Value()
		if err == nil && listed != "" && value[0] == '[' {
			r.problem(at, fmt.Errorf("only the first list, %q, is read and not %q: put the records in one list", listed, name))
		} else if len(record) < mostFields {
			record[name] = value
		}
		return err
	})
	if err == nil && listed == "" {
		r.object(line, record)
	}
	return err
}

// holdsText reports an object that is a record, and not a wrapper around them.
func (r *reading) holdsText(record map[string]json.RawMessage) bool {
	names := slices.Collect(maps.Keys(record))
	c, found := r.locate(names)
	return found && record[names[max(c.neutral, c.stylized)]][0] == '"'
}

func (r *reading) item(line int, item []byte) {
	var text string
	var record map[string]json.RawMessage
	if !utf8.Valid(item) { // which the decoder would quietly replace
		r.problem(line, errors.New("the text is not valid UTF-8: convert it to UTF-8"))
	} else if bytes.HasPrefix(bytes.TrimSpace(item), []byte(`"`)) && r.kind.neutral != r.kind.stylized && json.Unmarshal(item, &text) == nil {
		r.voice = Voice{}
		r.record(line, text)
	} else if err := json.Unmarshal(item, &record); err != nil {
		r.problem(line, fmt.Errorf("it is not a JSON object with %s (%w)", r.wanted(), err))
	} else {
		r.object(line, record)
	}
}

func (r *reading) object(line int, record map[string]json.RawMessage) {
	names := slices.Sorted(maps.Keys(record))
	c, found := r.locate(names)
	if r.byNumber() || !found && (!r.kind.status || c.stylized < 0) { // a rejected demonstration needs no neutral side
		r.problem(line, fmt.Errorf("it has no field %s, only %.100s: name yours with --column", r.wanted(), strings.Join(names, ", ")))
		return
	}
	cells := make([]string, len(names))
	for _, column := range []int{c.neutral, c.stylized, c.status} {
		if column >= 0 && (column != c.status || r.kind.status) && (!utf8.Valid(record[names[column]]) || json.Unmarshal(record[names[column]], &cells[column]) != nil) {
			r.problem(line, fmt.Errorf("the field %s is not text", names[column]))
			return
		}
	}
	if c.speaker >= 0 {
		cells[c.speaker] = speakerOf(record[names[c.speaker]])
	}
	if !found {
		c.neutral = len(cells)
	}
	r.cells(line, c, cells)
}

// speakerOf takes a name, a number, or an object with a name.
func speakerOf(value json.RawMessage) (name string) {
	var person struct{ Name, Username string }
	var number json.Number
	if json.Unmarshal(value, &name) == nil || json.Unmarshal(value, &number) == nil || json.Unmarshal(value, &person) == nil {
		return cmp.Or(name, number.String(), person.Name, person.Username)
	}
	return ""
}
