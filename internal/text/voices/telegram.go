package voices

import (
	"bytes"
	"cmp"
	"strings"

	"golang.org/x/net/html"

	"github.com/idiolect/idiolect/internal/text/scan"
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

func readTelegram(source Source, visit func(Turn) error) error {
	if bytes.HasPrefix(bytes.TrimSpace(source.Sample), []byte("<")) {
		return readTelegramPage(source, visit)
	}
	return eachItem(source, "messages", func(number int, m telegramMessage) error {
		id, _ := m.FromID.(string)
		turn := Turn{At: number, Speaker: cmp.Or(m.From, id, Unnamed), Aliases: []string{id}}
		if m.Type == "message" && m.Forwarded == nil && m.SavedFrom+m.Bot == "" {
			turn.Text = typed(telegramText(m.Text))
		}
		return visit(turn)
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

// readTelegramPage reads one of an export's HTML pages, which hold 1,000 messages each. A run of messages names its sender once.
func readTelegramPage(source Source, visit func(Turn) error) error {
	turn, field := Turn{Speaker: Unnamed}, ""
	var text strings.Builder
	hides := func(m scan.Markup) bool {
		return scan.Among(m.Data, "blockquote pre") || m.Has("class", "forwarded media_wrap details")
	}
	return scan.HTML(source, hides, func(m scan.Markup) (err error) {
		switch {
		case m.Type == html.ErrorToken || m.Has("class", "message"):
			if turn.Text = typed(text.String()); turn.At > 0 {
				err = visit(turn)
			}
			turn.At++
			text.Reset()
		case m.Hidden == "" && m.Tag() == "div":
			if field = ""; m.Has("class", "from_name") {
				field = "name"
			} else if m.Has("class", "text") {
				field = "text"
			}
		case field == "name" && m.Type == html.TextToken:
			turn.Speaker, field = cmp.Or(strings.TrimSpace(m.Data), Unnamed), ""
		case field == "text":
			if text.WriteString(shown(m)); text.Len() > scan.MostBytes {
				return errTooLong
			}
		}
		return err
	})
}
