package voices

import (
	"bytes"
	"cmp"
	"html"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

var tweets = Format{
	Name: "x", Means: "an archive of X", Read: readTweets,
	Claims: all(`^window\.YTD\.(?:tweets?|note_tweet|community_tweet)\.part\d+\s*=`),
	Marks:  []string{"data/tweet*.js"},
	Parts:  []string{"data/tweet.js", "data/tweets.js", "data/tweet-part*.js", "data/tweets-part*.js", "data/note-tweet.js", "data/community-tweet.js"},
}

// cutAt is in characters. A longer post ends in an ellipsis, and is whole among the notes.
const cutAt = 250

var (
	postTrim = regexp.MustCompile(`^(?:\.?@\w+\s+)+|\s*https?://t\.co/\w+`)
	cutOff   = regexp.MustCompile(`[^.!?\n]*…$`)
)

func readTweets(source Source, visit func(Turn)) error {
	if _, err := io.CopyN(io.Discard, source, int64(bytes.IndexByte(source.Sample, '=')+1)); err != nil {
		return err
	}
	return eachItem(source, "", func(number int, post gjson.Result) {
		// The text is at the top in archives from before 2020.
		text := html.UnescapeString(cmp.Or(post.Get("tweet.full_text").Str, post.Get("full_text").Str, post.Get("noteTweet.core.text").Str))
		if strings.HasPrefix(text, "RT @") {
			visit(Turn{At: number})
			return
		}
		words, _, _ := strings.Cut(postTrim.ReplaceAllString(text, ""), " RT @")
		if utf8.RuneCountInString(text) > cutAt {
			words = cutOff.ReplaceAllString(words, "")
		}
		turn := Turn{At: number}
		turn.typed(words)
		visit(turn)
	})
}
