package voices

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

var telegram = Format{
	Name: "telegram", Means: "a Telegram export", Chat: true, Read: readTelegram,
	Claims: either(
		all(`^\s*\{`, `"type":\s*"(?:(?:personal|bot)_chat|saved_messages|(?:private|public)_(?:group|supergroup|channel))"|^\s*\{\s*"about":\s*"[^"]*Telegram`),
		all(`^\s*<!DOCTYPE html>`, `<title>Exported Data</title>`, `<div class="history">`)),
}

func readTelegram(source Source, visit func(Turn)) error {
	if bytes.HasPrefix(bytes.TrimSpace(source.Sample), []byte("<")) {
		return telegramPage.read(source, visit)
	}
	return eachItem(source, "messages", func(number int, m gjson.Result) {
		id := m.Get("from_id").Str
		turn := Turn{At: number, Speaker: cmp.Or(m.Get("from").Str, id, Unnamed), Aliases: []string{id}}
		forwarded := m.Get("forwarded_from").Exists() || m.Get("saved_from").Exists() // each is null if the name is not known
		if m.Get("type").Str == "message" && !forwarded && m.Get("via_bot").Str == "" {
			turn.typed(telegramText(m.Get("text")))
		}
		visit(turn)
	})
}

// telegramText takes a string, or a list of strings and entities.
func telegramText(value gjson.Result) string {
	var text strings.Builder
	for _, part := range value.Array() {
		if kind := part.Get("type").Str; kind == "blockquote" || kind == "pre" {
			text.WriteString("\n")
		} else {
			text.WriteString(cmp.Or(part.Str, part.Get("text").Str))
		}
	}
	return text.String()
}

var telegramPage = chatPage{message: "message", name: "from_name", text: "text", hidden: "forwarded media_wrap details"}
