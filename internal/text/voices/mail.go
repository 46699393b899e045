package voices

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	_ "github.com/emersion/go-message/charset" // every charset that mail may name
	mime "github.com/emersion/go-message/mail"

	"github.com/idiolect/idiolect/internal/text/scan"
)

var mail = Format{
	Name: "mail", Means: "mail", Chat: true, Raw: true, Read: readMail,
	Claims: all(`^(?:From \S+ .*\d\d:\d\d.*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*){2,}\r?\n`, `(?mi)^From:.*@`, `(?mi)^(?:Subject|Date|Message-ID):`),
}

// postmark starts each message of a mailbox.
var postmark = regexp.MustCompile(`^From \S+ +\w{3} \w{3} +\d+ \d\d:\d\d`)

// readMail holds only the start of a long message. Its words come before any attachment.
func readMail(source Source, visit func(Turn) error) error {
	var raw bytes.Buffer
	at := 1
	end := func() error {
		defer raw.Reset()
		if len(bytes.TrimSpace(raw.Bytes())) == 0 {
			return nil
		}
		turn, err := letter(&raw)
		if turn.At = at; err != nil {
			turn.Problem = fmt.Errorf("the message cannot be read: %w", err)
		}
		return visit(turn)
	}
	err := source.Lines(func(number int, line string) (err error) {
		if strings.HasPrefix(line, "From ") && (number == 1 || postmark.MatchString(line)) {
			err, at = end(), number
		} else if raw.Len() < scan.MostBytes {
			if strings.HasPrefix(line, ">From ") { // as a mailbox guards that word
				line = line[1:]
			}
			raw.WriteString(line + "\r\n")
		}
		return err
	})
	if err != nil {
		return err
	}
	return end()
}

func letter(raw io.Reader) (turn Turn, _ error) {
	reader, err := mime.CreateReader(raw)
	if err != nil {
		return turn, err
	}
	var name string
	if from, _ := reader.Header.AddressList("From"); len(from) > 0 {
		turn.Speaker, name = strings.ToLower(from[0].Address), from[0].Name
	}
	turn.Speaker, turn.Aliases = cmp.Or(turn.Speaker, reader.Header.Get("From"), Unnamed), []string{name}
	if automatic := reader.Header.Get("Auto-Submitted"); automatic != "" && automatic != "no" {
		return turn, nil
	}
	text, err := body(reader)
	turn.Text = written(text, name)
	return turn, err
}

// body is a message's first part that is plain text, or else the first in HTML.
func body(reader *mime.Reader) (text string, _ error) {
	for {
		part, err := reader.NextPart()
		if errors.Is(err, io.EOF) || err != nil && text != "" {
			return text, nil
		} else if err != nil {
			return "", err
		}
		header, inline := part.Header.(*mime.InlineHeader)
		if !inline {
			continue
		}
		switch kind, parameters, _ := header.ContentType(); {
		case kind == "text/plain" || kind == "":
			plain, err := io.ReadAll(part.Body)
			if strings.EqualFold(parameters["delsp"], "yes") { // format=flowed, where a wrap may fall inside a word
				plain = flowed.ReplaceAll(plain, []byte("$1"))
			}
			if err != nil || len(bytes.TrimSpace(plain)) > 0 {
				return string(plain), err
			}
		case kind == "text/html" && text == "":
			var page strings.Builder
			if err := scan.HTML(part.Body, quotedElement, func(m scan.Markup) error { page.WriteString(shown(m)); return nil }); err != nil {
				return "", err
			}
			text = strings.ReplaceAll(page.String(), "\n", "\n\n")
		}
	}
}

var flowed = regexp.MustCompile(`(?m)^([^>\r\n].*[^-\r\n]) \r\n`)

func quotedElement(m scan.Markup) bool {
	return scan.Among(m.Data, "head title style script blockquote") ||
		m.Has("class id", "gmail_quote gmail_signature moz-cite-prefix moz-signature moz-forward-container yahoo_quoted Signature protonmail_quote")
}
