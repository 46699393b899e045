package voices

import (
	"fmt"
	"io"

	"github.com/idiolect/idiolect/internal/text/scan"
)

// mostParagraph is in bytes. A longer one is taken in parts.
const mostParagraph = 16 << 10

var errTooLong = Refusal(fmt.Sprintf("has a message or a paragraph of more than %d MiB, which is the limit: take that out", scan.MostBytes>>20))

// whole reads a file that cannot be taken in parts.
func whole(file io.Reader, limit int) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(content) > limit {
		return nil, Refusal(fmt.Sprintf("is longer than %d MiB, the limit of its format: split it", limit>>20))
	}
	return content, err
}

// mostDocument is the bytes of text in a Word document or a PDF, which are held whole. War and Peace has 3 MiB.
const mostDocument = 64 << 20

var errLongDocument = Refusal(fmt.Sprintf("has more than %d MiB of text, which is the limit: split it", mostDocument>>20))
