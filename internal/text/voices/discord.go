package voices

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/idiolect/idiolect/internal/text/scan"
)

// discord is Discord's own data package, which has only its owner's messages, or the JSON, CSV or HTML of DiscordChatExporter.
var discord = Format{
	Name: "discord", Means: "a Discord export", Chat: true, Read: readDiscord,
	Claims: either(all(`^\s*<!DOCTYPE html>`, `\.chatlog__`), all(`^\s*(?:\{\s*"guild":\s*\{|\[\s*\{\s*"ID":[^{}]*"Timestamp":[^{}]*"Contents":|ID,Timestamp,Contents,|AuthorID,Author,Date,Content,)`)),
	Marks:  []string{"[Mm]essages/index.json"},
	Parts:  []string{"[Mm]essages/*/messages.json", "[Mm]essages/*/messages.csv"},
}

var (
	// discordCode is a custom emoji, or mentions that open a message.
	discordCode = regexp.MustCompile(`<a?:\w+:\d+>|\B:[A-Za-z]\w+:\B|^(?:(?:<@[!&]?\d+>|@[\w.]+)[ ,:]*)+`)
	// discordNotice is one as DiscordChatExporter words it in CSV, which has no column for that.
	discordNotice = regexp.MustCompile(`^(?:Pinned a message|Joined the server|Started a thread|Left the group|Changed the channel icon|(?:Added|Removed) a recipient|Started a call that lasted .*)\.$|^Changed the channel name`)
	discordPage   = chatPage{
		message: "chatlog__message-container", name: "chatlog__author", text: "chatlog__content",
		hidden: "chatlog__reply chatlog__embed chatlog__markdown-quote chatlog__markdown-pre--multiline chatlog__edited-timestamp chatlog__markdown-mention",
	}
)

func readDiscord(source Source, visit func(Turn)) error {
	// A field is asked for by its path in JSON and its column in CSV.
	message := func(number int, field func(path, column string) string) {
		turn := Turn{At: number, Speaker: field("author.name", "Author"), Aliases: []string{field("author.nickname", ""), field("author.id", "AuthorID")}}
		kind, content := field("type", ""), field("content", "Content")
		if kind == "Default" || kind == "Reply" || kind == "" && !discordNotice.MatchString(content) {
			turn.typed(discordCode.ReplaceAllString(cmp.Or(content, field("Contents", "Contents")), ""))
		}
		visit(turn)
	}
	item := func(number int, m gjson.Result) {
		message(number, func(path, _ string) string { return m.Get(path).Str })
	}
	switch start := bytes.TrimSpace(source.Sample); {
	case bytes.HasPrefix(start, []byte("{")):
		return eachItem(source, "messages", item)
	case bytes.HasPrefix(start, []byte("<")):
		return discordPage.read(source, visit)
	case bytes.HasPrefix(start, []byte("[")):
		return eachItem(source, "", item)
	}
	table := scan.Table{Locate: func(names []string) int {
		return 1 + slices.IndexFunc(names, func(name string) bool { return name == "Content" || name == "Contents" })
	}}
	return table.Scan(source, 0, func(record scan.Record) error {
		cell := func(_, name string) string {
			if at := slices.Index(table.Header.Names, name); name != "" && at >= 0 && at < len(record.Cells) {
				return record.Cells[at].Text
			}
			return ""
		}
		if record.Problem != nil {
			visit(Turn{At: record.Number, Problem: record.Problem})
		} else if record.Cells != nil {
			message(record.Number, cell)
		}
		return nil
	})
}
