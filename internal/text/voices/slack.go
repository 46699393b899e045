package voices

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"sync"

	"github.com/tidwall/gjson"
)

var slack = Format{
	Name: "slack", Means: "a Slack export", Chat: true, Read: readSlack,
	Claims: all(`^\s*\[\s*\{`, `"type":\s*"message"`, `"ts":\s*"\d+\.\d+"`),
	Marks:  []string{"users.json", "channels.json"},
	Parts:  []string{"*/????-??-??.json"},
}

var (
	// slackCode is a mention, a channel or a link, with any label.
	slackCode      = regexp.MustCompile(`<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>`)
	slackAddressee = regexp.MustCompile(`^(?:<[@!][^<>]*>[ ,:]*)+`)
)

// readSlack reads a day of a channel. The export's list of users names those whose messages do not.
func readSlack(source Source, visit func(Turn)) error {
	users := sync.OnceValue(func() map[string]gjson.Result { return slackUsers(source) })
	return eachItem(source, "", func(number int, m gjson.Result) {
		if m.Get("bot_id").Str != "" || !slices.Contains([]string{"", "thread_broadcast", "me_message", "file_share"}, m.Get("subtype").Str) {
			visit(Turn{At: number})
			return
		}
		id, profile := m.Get("user").Str, m.Get("user_profile")
		handle := profile.Get("name").Str
		if profile.Get("real_name").Str == "" {
			profile, handle = users()[id].Get("profile"), users()[id].Get("name").Str
		}
		text := slackCode.ReplaceAllStringFunc(slackAddressee.ReplaceAllString(m.Get("text").Str, ""), func(code string) string {
			switch part := slackCode.FindStringSubmatch(code); part[1] {
			case "@":
				return "@" + cmp.Or(part[3], users()[part[2]].Get("name").Str, part[2])
			case "!":
				return cmp.Or(part[3], "@"+part[2])
			default:
				return part[1] + cmp.Or(part[3], part[2])
			}
		})
		turn := Turn{At: number, Speaker: cmp.Or(profile.Get("real_name").Str, handle, id, Unnamed)}
		turn.Aliases = []string{profile.Get("display_name").Str, handle, id}
		turn.typed(html.UnescapeString(text))
		visit(turn)
	})
}

// slackUsers is empty for a day's file that has left its export, whose speakers then go by their ids.
func slackUsers(source Source) map[string]gjson.Result {
	users := map[string]gjson.Result{}
	if file, err := source.Beside("../users.json"); err == nil {
		defer func() { _ = file.Close() }()
		_ = eachItem(file, "", func(_ int, user gjson.Result) { users[user.Get("id").Str] = user })
	}
	return users
}
