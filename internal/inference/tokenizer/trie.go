package tokenizer

import (
	"bytes"
	"iter"
)

// A trie finds the keys that start a text. The zero value is empty.
type trie[V any] struct {
	labels   []byte
	children []*trie[V]
	value    V
	isKey    bool
}

func (t *trie[V]) insert(key string, value V) {
	for i := range len(key) {
		child := bytes.IndexByte(t.labels, key[i])
		if child < 0 {
			child = len(t.labels)
			t.labels = append(t.labels, key[i])
			t.children = append(t.children, new(trie[V]))
		}
		t = t.children[child]
	}
	t.value, t.isKey = value, true
}

// prefixes yields the length and value of each non-empty key that starts text,
// shortest first.
func (t *trie[V]) prefixes(text string) iter.Seq2[int, V] {
	return func(yield func(int, V) bool) {
		node := t
		for i := range len(text) {
			child := bytes.IndexByte(node.labels, text[i])
			if child < 0 {
				return
			}
			node = node.children[child]
			if node.isKey && !yield(i+1, node.value) {
				return
			}
		}
	}
}

// longest is the last of the prefixes. Its length is 0 if there is none.
func (t *trie[V]) longest(text string) (length int, value V) {
	for n, candidate := range t.prefixes(text) {
		length, value = n, candidate
	}
	return length, value
}
