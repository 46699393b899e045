package state

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"

	"github.com/idiolect/idiolect/schemas"
)

// digest identifies a set of pairs, whatever their order: the XOR of a hash of each one's identity and
// revision. It is stored in jobs and checkpoints, so a new recipe needs a new prefix.
type digest [16]byte

func (d digest) String() string { return fmt.Sprintf("d1-%x", d[:]) }

func (d *digest) merge(other []byte) { subtle.XORBytes(d[:], d[:], other) }

// toggle adds a revision of a pair to the set, or takes it out again.
func (d *digest) toggle(pair schemas.Pair, revision int) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %d\n", pair.SentenceID, pair.Origin, revision))
	d.merge(sum[:len(d)])
}
