package voices

import "github.com/idiolect/idiolect/internal/text/scan"

const (
	// mostParagraph is in bytes. A longer one is taken in parts.
	mostParagraph = 16 << 10
	// mostDocument is the bytes of text in a Word document or a PDF, which are held whole. War and Peace has 3 MiB.
	mostDocument = 64 << 20
)

var (
	errTooLong      = scan.Refusal("has a message or a paragraph of more than %d MiB, which is the limit: take that out", scan.MostBytes>>20)
	errLongDocument = scan.Refusal("has more than %d MiB of text, which is the limit: split it", mostDocument>>20)
)
