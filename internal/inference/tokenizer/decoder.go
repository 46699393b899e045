package tokenizer

import "strings"

// A decoder joins tokens into text.
type decoder func(tokens []string) string

func newDecoder(c *component) (decoder, error) {
	switch {
	case c == nil:
		return func(tokens []string) string { return strings.Join(tokens, " ") }, nil
	case c.is("WordPiece"):
		return newWordPieceDecoder(c)
	case c.is("ByteLevel"):
		return decodeByteLevel, nil
	case c.is("Metaspace"):
		m, err := newMetaspace(c)
		return m.decode, err
	}
	return nil, c.unsupported()
}

// wordPieceCleanups apply in order, to each token with its leading space.
var wordPieceCleanups = [][2]string{
	{" .", "."}, {" ?", "?"}, {" !", "!"}, {" ,", ","}, {" ' ", "'"}, {" n't", "n't"},
	{" 'm", "'m"}, {" do not", " don't"}, {" 's", "'s"}, {" 've", "'ve"}, {" 're", "'re"},
}

func newWordPieceDecoder(c *component) (decoder, error) {
	var settings struct {
		Prefix  string `json:"prefix"`
		Cleanup bool   `json:"cleanup"`
	}
	if err := c.into(&settings); err != nil {
		return nil, err
	}
	return func(tokens []string) string {
		var out strings.Builder
		for i, token := range tokens {
			if i > 0 {
				var continues bool
				if token, continues = strings.CutPrefix(token, settings.Prefix); !continues {
					token = " " + token
				}
			}
			if settings.Cleanup {
				for _, cleanup := range wordPieceCleanups {
					token = strings.ReplaceAll(token, cleanup[0], cleanup[1])
				}
			}
			out.WriteString(token)
		}
		return out.String()
	}, nil
}
