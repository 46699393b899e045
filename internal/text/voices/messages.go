package voices

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/scan"
)

// messages is the chat format of OpenAI or of ShareGPT, with a conversation on each line or in each item of an array.
var messages = Format{
	Name: "messages", Means: "conversations", Chat: true, Read: readMessages,
	Claims: all(`^\s*\[?\s*\{`, `"messages":\s*\[\s*\{`+member+`*\s*"role":|"conversations":\s*\[\s*\{`+member+`*\s*"from":`),
}

// member is one whose value is a string.
const member = `(?:\s*"\w+":\s*"(?:[^"\\]|\\.)*",)`

type conversation struct{ Messages, Conversations []chatMessage }

type chatMessage struct {
	Role, From, Name, Value string
	Content                 any // a string, or a list of parts
}

var thinking = regexp.MustCompile(`(?s)<think>.*?</think>`)

func readMessages(source Source, visit func(Turn)) error {
	turns := func(number int, c conversation) {
		for _, m := range slices.Concat(c.Messages, c.Conversations) {
			role := cmp.Or(m.Role, m.From, Unnamed)
			turn := Turn{At: number, Speaker: cmp.Or(m.Name, role), Aliases: []string{role}}
			if !slices.Contains([]string{"system", "developer", "tool", "function"}, role) {
				turn.typed(thinking.ReplaceAllString(m.Value+content(m.Content), ""))
			}
			visit(turn)
		}
	}
	if bytes.HasPrefix(bytes.TrimSpace(source.Sample), []byte("[")) {
		return eachItem(source, "", turns)
	}
	j, number := scan.NewJSON(source), 0
	return j.All(func() error {
		number++
		return decode(j, number, turns)
	})
}

func content(value any) string {
	parts, _ := value.([]any)
	text, _ := value.(string)
	texts := []string{text}
	for _, part := range parts {
		if fields, _ := part.(map[string]any); fields["type"] == "text" {
			texts = append(texts, content(fields["text"]))
		}
	}
	return strings.Join(texts, "\n")
}
