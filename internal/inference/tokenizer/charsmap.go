package tokenizer

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// A charsmap is SentencePiece's compiled table of replacements: a double-array
// trie whose values are offsets into a list of NUL-terminated strings.
type charsmap struct {
	units        []trieUnit
	replacements string
}

// A trieUnit is one packed node of the double array.
type trieUnit uint32

func (u trieUnit) label() uint32  { return uint32(u) & (1<<31 | 0xFF) }
func (u trieUnit) hasLeaf() bool  { return u&(1<<8) != 0 }
func (u trieUnit) value() int     { return int(u &^ (1 << 31)) }
func (u trieUnit) offset() uint32 { return uint32(u>>10) << (u & (1 << 9) >> 6) }

func newCharsmap(c component) (normalizer, error) {
	damaged := errors.New("precompiled_charsmap is damaged")
	blob, err := base64.StdEncoding.DecodeString(c.Get("precompiled_charsmap").Str)
	if err != nil || len(blob) < 4 {
		return nil, damaged
	}
	size, body := binary.LittleEndian.Uint32(blob), blob[4:]
	if size < 4 || uint64(size) > uint64(len(body)) || !utf8.Valid(body[size:]) {
		return nil, damaged
	}
	m := &charsmap{units: make([]trieUnit, size/4), replacements: string(body[size:])}
	for i := range m.units {
		m.units[i] = trieUnit(binary.LittleEndian.Uint32(body[4*i:]))
	}
	return m.normalize, nil
}

// normalize follows Hugging Face rather than SentencePiece: a grapheme cluster
// of under six bytes is replaced whole when any prefix of it is in the table,
// and every other cluster character by character.
func (m *charsmap) normalize(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for state := -1; text != ""; {
		var cluster string
		cluster, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
		if len(cluster) < 6 {
			if replacement, ok := m.shortestPrefix(cluster); ok {
				out.WriteString(replacement)
				continue
			}
		}
		for _, r := range cluster {
			if replacement, ok := m.shortestPrefix(string(r)); ok {
				out.WriteString(replacement)
			} else {
				out.WriteRune(r)
			}
		}
	}
	return out.String()
}

// shortestPrefix returns the replacement for the shortest key that starts text.
func (m *charsmap) shortestPrefix(text string) (string, bool) {
	size := uint32(len(m.units))
	at := m.units[0].offset()
	for i := 0; i < len(text) && text[i] != 0; i++ {
		at ^= uint32(text[i])
		if at >= size || m.units[at].label() != uint32(text[i]) {
			break
		}
		unit := m.units[at]
		at ^= unit.offset()
		if unit.hasLeaf() && at < size && m.units[at].value() < len(m.replacements) {
			replacement, _, _ := strings.Cut(m.replacements[m.units[at].value():], "\x00")
			return replacement, true
		}
	}
	return "", false
}
