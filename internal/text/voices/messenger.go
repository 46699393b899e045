package voices

import (
	"cmp"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// messenger is a conversation in the JSON that Meta exports of Messenger and Instagram.
var messenger = Format{
	Name: "messenger", Means: "a Messenger or Instagram export", Chat: true, Read: readMessenger,
	Claims: all(`^\s*\{`, `"(?:participants|timestamp_ms)":`, `"sender_?[nN]ame":`),
}

type metaMessage struct {
	Sender                          string `json:"sender_name"`
	SenderName, Content, Text, Type string // a chat that is encrypted from end to end has the first and the third
	Unsent                          bool   `json:"is_unsent"`
	Call                            any    `json:"call_duration"`
}

// metaNotice is what the export words as if its sender had typed it.
var metaNotice = regexp.MustCompile(`^(?:Reacted \S+ to your message|Liked a message|.{1,60} (?:sent an attachment|shared a story|unsent a message)\.?) ?$`)

func readMessenger(source Source, visit func(Turn)) error {
	return eachItem(source, "messages", func(number int, m metaMessage) {
		turn := Turn{At: number, Speaker: cmp.Or(unescaped(m.Sender), m.SenderName, Unnamed)}
		text := cmp.Or(unescaped(m.Content), m.Text)
		if !m.Unsent && m.Call == nil && m.Type != "Call" && m.Type != "Subscribe" && m.Type != "Unsubscribe" && !metaNotice.MatchString(text) {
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
