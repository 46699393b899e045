package tokenizer

import "strings"

// A decoder joins tokens into text.
type decoder func(tokens []string) string

func newDecoder(c component) (decoder, error) {
	switch kind(c) {
	case absent:
		return func(tokens []string) string { return strings.Join(tokens, " ") }, nil
	case "WordPiece":
		return newWordPieceDecoder(c.Get("prefix").Str, c.Get("cleanup").Bool()), nil
	case "ByteLevel":
		return decodeByteLevel, nil
	case "Metaspace":
		m, err := newMetaspace(c)
		return m.decode, err
	}
	return nil, unsupportedKind(c)
}

// wordPieceCleanups apply in order, to each token with its leading space.
var wordPieceCleanups = [][2]string{
	{" .", "."}, {" ?", "?"}, {" !", "!"}, {" ,", ","}, {" ' ", "'"}, {" n't", "n't"},
	{" 'm", "'m"}, {" do not", " don't"}, {" 's", "'s"}, {" 've", "'ve"}, {" 're", "'re"},
}

func newWordPieceDecoder(prefix string, cleans bool) decoder {
	return func(tokens []string) string {
		var out strings.Builder
		for i, token := range tokens {
			if i > 0 {
				var continues bool
				if token, continues = strings.CutPrefix(token, prefix); !continues {
					token = " " + token
				}
			}
			if cleans {
				for _, cleanup := range wordPieceCleanups {
					token = strings.ReplaceAll(token, cleanup[0], cleanup[1])
				}
			}
			out.WriteString(token)
		}
		return out.String()
	}
}
