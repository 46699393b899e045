package voices

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"sync"
)

var slack = Format{
	Name: "slack", Means: "a Slack export", Chat: true, Read: readSlack,
	Claims: all(`^\s*\[\s*\{`, `"type":\s*"message"`, `"ts":\s*"\d+\.\d+"`),
	Marks:  []string{"users.json", "channels.json"},
	Parts:  []string{"*/????-??-??.json"},
}

type slackProfile struct {
	Name        string
	RealName    string `json:"real_name"`
	DisplayName string `json:"display_name"`
}

type slackUser struct {
	ID, Name string
	Profile  slackProfile
}

type slackMessage struct {
	User, Subtype, Text string
	Bot                 string       `json:"bot_id"`
	Profile             slackProfile `json:"user_profile"`
}

var (
	// slackCode is a mention, a channel or a link, with any label.
	slackCode      = regexp.MustCompile(`<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>`)
	slackAddressee = regexp.MustCompile(`^(?:<[@!][^<>]*>[ ,:]*)+`)
)

// readSlack reads a day of a channel. The export's list of users names those whose messages do not.
func readSlack(source Source, visit func(Turn)) error {
	users := sync.OnceValue(func() map[string]slackProfile { return slackUsers(source) })
	return eachItem(source, "", func(number int, m slackMessage) {
		if m.Bot != "" || !slices.Contains([]string{"", "thread_broadcast", "me_message", "file_share"}, m.Subtype) {
			visit(Turn{At: number})
			return
		}
		if m.Profile.RealName == "" {
			m.Profile = users()[m.User]
		}
		text := slackCode.ReplaceAllStringFunc(slackAddressee.ReplaceAllString(m.Text, ""), func(code string) string {
			switch part := slackCode.FindStringSubmatch(code); part[1] {
			case "@":
				return "@" + cmp.Or(part[3], users()[part[2]].Name, part[2])
			case "!":
				return cmp.Or(part[3], "@"+part[2])
			default:
				return part[1] + cmp.Or(part[3], part[2])
			}
		})
		p := m.Profile
		turn := Turn{At: number, Speaker: cmp.Or(p.RealName, p.Name, m.User, Unnamed), Aliases: []string{p.DisplayName, p.Name, m.User}}
		turn.typed(html.UnescapeString(text))
		visit(turn)
	})
}

// slackUsers is empty for a day's file that has left its export, whose speakers then go by their ids.
func slackUsers(source Source) map[string]slackProfile {
	users := map[string]slackProfile{}
	if file, err := source.Beside("../users.json"); err == nil {
		defer func() { _ = file.Close() }()
		_ = eachItem(file, "", func(_ int, user slackUser) {
			user.Profile.Name = user.Name
			users[user.ID] = user.Profile
		})
	}
	return users
}
