package voices

import (
	"cmp"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/charmap"
)

// messenger is a conversation in the JSON that Meta exports of Messenger and Instagram.
var messenger = Format{
	Name: "messenger", Means: "a Messenger or Instagram export", Chat: true, Read: readMessenger,
	Claims: all(`^\s*\{`, `"(?:participants|timestamp_ms)":`, `"sender_?[nN]ame":`),
}

// metaNotice is what the export words as if its sender had typed it.
var metaNotice = regexp.MustCompile(`^(?:Reacted \S+ to your message|Liked a message|.{1,60} (?:sent an attachment|shared a story|unsent a message)\.?) ?$`)

func readMessenger(source Source, visit func(Turn)) error {
	return eachItem(source, "messages", func(number int, m gjson.Result) {
		// A chat that is encrypted from end to end has the second of each pair of names.
		turn := Turn{At: number, Speaker: cmp.Or(unescaped(m.Get("sender_name").Str), m.Get("senderName").Str, Unnamed)}
		text := cmp.Or(unescaped(m.Get("content").Str), m.Get("text").Str)
		event := m.Get("call_duration").Type != gjson.Null || slices.Contains([]string{"Call", "Subscribe", "Unsubscribe"}, m.Get("type").Str)
		if !event && !m.Get("is_unsent").Bool() && !metaNotice.MatchString(text) {
			turn.typed(text)
		}
		visit(turn)
	})
}

// unescaped undoes Meta's way of writing each byte of UTF-8 as a character.
func unescaped(text string) string {
	if raw, err := charmap.ISO8859_1.NewEncoder().String(text); err == nil && utf8.ValidString(raw) {
		return raw
	}
	return text
}
