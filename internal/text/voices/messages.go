package voices

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/idiolect/idiolect/internal/text/scan"
)

// messages is the chat format of OpenAI or of ShareGPT, with a conversation on each line or in each item of an array.
var messages = Format{
	Name: "messages", Means: "conversations", Chat: true, Read: readMessages,
	Claims: all(`^\s*\[?\s*\{`, `"messages":\s*\[\s*\{`+member+`*\s*"role":|"conversations":\s*\[\s*\{`+member+`*\s*"from":`),
}

// member is one whose value is a string.
const member = `(?:\s*"\w+":\s*"(?:[^"\\]|\\.)*",)`

var thinking = regexp.MustCompile(`(?s)<think>.*?</think>`)

func readMessages(source Source, visit func(Turn)) error {
	turns := func(number int, conversation gjson.Result) {
		for _, m := range slices.Concat(conversation.Get("messages").Array(), conversation.Get("conversations").Array()) {
			role := cmp.Or(m.Get("role").Str, m.Get("from").Str, Unnamed)
			turn := Turn{At: number, Speaker: cmp.Or(m.Get("name").Str, role), Aliases: []string{role}}
			texts := []string{m.Get("value").Str + m.Get("content").Str}
			for _, part := range m.Get(`content.#(type=="text")#.text`).Array() { // where the content is a list
				texts = append(texts, part.Str)
			}
			if !slices.Contains([]string{"system", "developer", "tool", "function"}, role) {
				turn.typed(thinking.ReplaceAllString(strings.Join(texts, "\n"), ""))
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
