package voices

import (
	"bytes"
	"cmp"
	"strings"
)

var telegram = Format{
	Name: "telegram", Means: "a Telegram export", Chat: true, Read: readTelegram,
	Claims: either(
		all(`^\s*\{`, `"type":\s*"(?:(?:personal|bot)_chat|saved_messages|(?:private|public)_(?:group|supergroup|channel))"|^\s*\{\s*"about":\s*"[^"]*Telegram`),
		all(`^\s*<!DOCTYPE html>`, `<title>Exported Data</title>`, `<div class="history">`)),
}

type telegramMessage struct {
	Type, From string
	FromID     any    `json:"from_id"`
	Forwarded  any    `json:"forwarded_from"`
	SavedFrom  string `json:"saved_from"`
	Bot        string `json:"via_bot"`
	Text       any    // a string, or a list of strings and entities
}

func readTelegram(source Source, visit func(Turn)) error {
	if bytes.HasPrefix(bytes.TrimSpace(source.Sample), []byte("<")) {
		return telegramPage.read(source, visit)
	}
	return eachItem(source, "messages", func(number int, m telegramMessage) {
		id, _ := m.FromID.(string)
		turn := Turn{At: number, Speaker: cmp.Or(m.From, id, Unnamed), Aliases: []string{id}}
		if m.Type == "message" && m.Forwarded == nil && m.SavedFrom+m.Bot == "" {
			turn.typed(telegramText(m.Text))
		}
		visit(turn)
	})
}

func telegramText(value any) string {
	var text strings.Builder
	switch v := value.(type) {
	case string:
		return v
	case []any:
		for _, part := range v {
			text.WriteString(telegramText(part))
		}
	case map[string]any:
		if v["type"] == "blockquote" || v["type"] == "pre" {
			return "\n"
		}
		return telegramText(v["text"])
	}
	return text.String()
}

var telegramPage = chatPage{message: "message", name: "from_name", text: "text", hidden: "forwarded media_wrap details"}
