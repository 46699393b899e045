package voices

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/scan"
	"github.com/idiolect/idiolect/internal/text/segment"
)

var whatsApp = Format{
	Name: "whatsapp", Means: "a WhatsApp chat", Chat: true, Read: readWhatsApp,
	Claims: func(sample []byte) bool {
		lines := bytes.SplitN(bytes.TrimSpace(sample), []byte("\n"), mostTitleLines+2)
		first := slices.IndexFunc(lines, stamp.Match)
		// Under a title it takes two messages to tell a chat from a text that quotes one.
		return first >= 0 && !isoStamp.Match(lines[first]) && len(sender.FindAll(sample, 2)) > min(first, 1)
	},
}

// mostTitleLines may stand above the first message.
const mostTitleLines = 10

// A date and a time are told by their shape, in any order, digits and language.
const (
	date    = `\p{Nd}{1,4}[^\p{Nd}:\n]{1,4}\p{Nd}{1,2}(?:[^\p{Nd}:\n]{1,4}\p{Nd}{1,4})?`
	clock   = `\p{Nd}{1,2}(?:[:.]| h )\p{Nd}{2}(?:[:.]\p{Nd}{2})?`
	between = `[^\p{Nd}\]\n]{1,20}`
	moment  = `(?:` + date + between + clock + `|` + clock + between + date + `)[^\p{Nd}\]:\n–-]{0,16}?`
	stamped = `^\p{Cf}*(?:\[\p{Cf}*` + moment + `\]|` + moment + `(?: [-–]|:)) `
)

var (
	stamp  = regexp.MustCompile(stamped)
	sender = regexp.MustCompile(`(?m)` + stamped + `[^:\n]{1,80}: `)
	// isoStamp starts the lines of a log.
	isoStamp = regexp.MustCompile(`^\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d`)

	// Android puts its own words in angle brackets, but for these.
	notice = regexp.MustCompile(`(?is)^(?:<[^<>\n]+>|null|POLL:\n.*|[\pL ]+: https://maps\.google\.com/\S+|missed (?:voice|video) call|live location shared|waiting for this message|` +
		`you deleted this message|this message was deleted|du hast diese nachricht gelöscht|diese nachricht wurde gelöscht|eliminaste este mensaje|se eliminó este mensaje|` +
		`vous avez supprimé ce message|ce message a été supprimé|hai eliminato questo messaggio|questo messaggio è stato eliminato|você apagou (?:esta|essa) mensagem|` +
		`(?:esta mensagem foi|mensagem) apagada|(?:u hebt|je hebt) dit bericht verwijderd|dit bericht is verwijderd|вы удалили (?:данное|это) сообщение|(?:данное|это) сообщение удалено|` +
		`[你您]已删除这条消息|这条消息已(?:被)?删除)\.?$`)
	// aside is an attachment's name above its caption, or a remark after the words.
	aside = regexp.MustCompile(`^\p{Cf}?(?:[^\n]+\.\w{2,4} \([^()\n]+\)|<[^<>\n]+>)(?:\n|$)|\s*\x{200e}(?:<[^<>\n]+>|[\pL ]+)$| <\pL+(?:[ \pL]+ \pL+|\p{Han}{3,})\.?>$`)
	// directional marks also stand around names and numbers.
	directional = strings.NewReplacer("\u200e", "", "\u200f", "", "\u202a", "", "\u202c", "", "\u2068", "", "\u2069", "")
)

func readWhatsApp(source Source, visit func(Turn)) error {
	var turn Turn
	var text strings.Builder
	iPhone := false
	end := func() {
		if turn.At == 0 && text.Len() == 0 {
			return
		}
		turn.At = max(turn.At, 1) // of a title
		words := aside.ReplaceAllString(strings.TrimSpace(text.String()), "")
		// An iPhone puts a directional mark before its own words. Elsewhere a keyboard may put one before a sentence.
		marked := strings.IndexAny(words, "\u200e\u200f") == 0 && (iPhone || !segment.Finished(words))
		if text.Reset(); turn.Speaker != "" && !marked && !notice.MatchString(words) {
			turn.typed(directional.Replace(words))
		}
		visit(turn)
	}
	for number, line := range source.Lines {
		if at := stamp.FindStringIndex(line); at != nil {
			end()
			iPhone = strings.HasSuffix(line[:at[1]], "] ")
			name, words, said := strings.Cut(line[at[1]:], ":")
			// A notice has no colon, unless it quotes a group's name.
			if turn, line = (Turn{At: number}), words; said && (words == "" || words[0] == ' ') && !strings.ContainsAny(name, "\"“„«") {
				turn.Speaker = strings.Trim(directional.Replace(name), " ~\u00a0\u202f")
			}
		}
		if text.WriteString(line + "\n"); text.Len() > scan.MostBytes {
			return errTooLong
		}
	}
	end()
	return nil
}
