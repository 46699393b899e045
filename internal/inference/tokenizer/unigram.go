package tokenizer

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// unknownPenalty is how far an unknown character scores below the rarest piece.
const unknownPenalty = 10

// unigram finds the pieces whose scores have the highest sum. Neighbouring
// unknown characters become one unknown token.
type unigram struct {
	pieces       trie[piece]
	unknownPiece piece
}

type piece struct {
	id    int64
	score float64
}

func newUnigram(c component) (model, error) {
	if c.Get("byte_fallback").Bool() {
		return nil, unsupported("Unigram with byte_fallback")
	}
	unknownID, err := strconv.ParseInt(c.Get("unk_id").Raw, 10, 64)
	if err != nil || unknownID < 0 || unknownID >= c.Get("vocab.#").Int() {
		return nil, errors.New("unk_id is not in the vocabulary")
	}
	m, lowest := new(unigram), math.Inf(1)
	for id, entry := range c.Get("vocab").ForEach {
		score, err := parseScore(entry.Get("1").Raw)
		if err != nil {
			return nil, fmt.Errorf("vocabulary entry %d: %w", id.Int(), err)
		}
		m.pieces.insert(entry.Get("0").Str, piece{id.Int(), score})
		lowest = min(lowest, score)
	}
	m.unknownPiece = piece{unknownID, lowest - unknownPenalty}
	return m, nil
}

// parseScore rounds as Hugging Face's JSON reader does: first the digits, then
// their quotient by a power of ten. That can be one bit off the nearest float,
// and the bit settles ties such as "00"+"000" against "000"+"00".
func parseScore(number string) (float64, error) {
	whole, fraction, _ := strings.Cut(number, ".")
	digits, err := strconv.ParseInt(whole+fraction, 10, 64)
	if err != nil {
		return strconv.ParseFloat(number, 64)
	}
	return float64(digits) / math.Pow10(len(fraction)), nil
}

func (m *unigram) unknown() (int64, bool) { return m.unknownPiece.id, true }

func (m *unigram) appendIDs(ids []int64, word string) []int64 {
	// best[i] is the last piece of the best way to spell word[:i].
	best := make([]struct {
		total  float64
		id     int64
		length int
	}, len(word)+1)
	offer := func(start, length int, p piece) {
		total := best[start].total + p.score
		if end := &best[start+length]; end.length == 0 || total > end.total {
			end.total, end.id, end.length = total, p.id, length
		}
	}
	for start, r := range word {
		known := false
		for length, p := range m.pieces.prefixes(word[start:]) {
			offer(start, length, p)
			known = known || length == utf8.RuneLen(r)
		}
		if !known {
			_, length := utf8.DecodeRuneInString(word[start:])
			offer(start, length, m.unknownPiece)
		}
	}
	first := len(ids)
	for end := len(word); end > 0; end -= best[end].length {
		id := best[end].id
		if id != m.unknownPiece.id || len(ids) == first || ids[len(ids)-1] != id {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids[first:])
	return ids
}
