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
	Claims: all(`^(?:From .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*){2,}\r?\n`, `(?mi)^From:.*(?:@| at )`, `(?mi)^(?:Subject|Date|Message-ID):`),
}

var (
	// postmark starts each message of a mailbox. Thunderbird leaves it bare.
	postmark = regexp.MustCompile(`^From (?:.*\b\w{3},? +(?:\w{3} +\d+|\d+ \w{3} \d+) \d\d?:\d\d|-? *$)`)
	// spelledOut is an address as a list's archive hides it.
	spelledOut = regexp.MustCompile(`^([^\s@]+) at ([^\s@]+)`)
	// unsent is among Gmail's labels.
	unsent = regexp.MustCompile(`(?i)(?:^|,)\s*(?:spam|drafts?)\s*(?:,|$)`)
)

// readMail holds only the start of a long message. Its words come before any attachment.
func readMail(source Source, visit func(Turn)) error {
	var raw bytes.Buffer
	at := 1
	end := func() {
		defer raw.Reset()
		if len(bytes.TrimSpace(raw.Bytes())) == 0 {
			return
		}
		turn, err := letter(&raw)
		if turn.At = at; err != nil {
			turn.Problem = fmt.Errorf("the message cannot be read: %w", err)
		}
		visit(turn)
	}
	for number, line := range source.Lines {
		if strings.HasPrefix(line, "From ") && (number == 1 || postmark.MatchString(line)) {
			end()
			at = number
		} else if raw.Len() < scan.MostBytes {
			if strings.HasPrefix(line, ">From ") { // as a mailbox guards that word
				line = line[1:]
			}
			raw.WriteString(line + "\r\n")
		}
	}
	end()
	return nil
}

func letter(raw io.Reader) (turn Turn, _ error) {
	reader, err := mime.CreateReader(raw)
	if err != nil {
		return turn, err
	}
	var name string
	reader.Header.Set("From", spelledOut.ReplaceAllString(reader.Header.Get("From"), "$1@$2"))
	if from, _ := reader.Header.AddressList("From"); len(from) > 0 {
		turn.Speaker, name = strings.ToLower(from[0].Address), from[0].Name
	}
	turn.Speaker, turn.Aliases = cmp.Or(turn.Speaker, reader.Header.Get("From"), Unnamed), []string{name}
	if automatic := reader.Header.Get("Auto-Submitted"); automatic != "" && automatic != "no" || unsent.MatchString(reader.Header.Get("X-Gmail-Labels")) {
		return turn, nil
	}
	text, err := body(reader)
	subject, _ := reader.Header.Subject()
	turn.Text, turn.Omitted = written(text, name, subject)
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
			if text, err = asPlain(part.Body); err != nil {
				return "", err
			}
		}
	}
}

var flowed = regexp.MustCompile(`(?m)^([^>\r\n].*[^-\r\n]) \r\n`)

// asPlain gives a message in HTML with the marks that plain text has for a quotation, and without its signature.
func asPlain(page io.Reader) (string, error) {
	const signatures, quotations = "gmail_signature moz-signature Signature", "gmail_quote moz-cite-prefix moz-forward-container yahoo_quoted protonmail_quote"
	var text strings.Builder
	quoting := func(m scan.Markup) bool { return m.Data == "blockquote" || m.Has("class id", quotations) }
	hides := func(m scan.Markup) bool {
		if quoting(m) {
			text.WriteString("\n>\n")
		}
		return quoting(m) || scan.Among(m.Data, "head title style script") || m.Has("class id", signatures)
	}
	err := scan.HTML(page, hides, func(m scan.Markup) error {
		for _, a := range m.Attr {
			if a.Key == "href" && strings.HasPrefix(a.Val, "mailto:") && m.Hidden == "" && !strings.ContainsAny(a.Val, "<> \n") {
				text.WriteString("<" + a.Val + ">")
			}
		}
		text.WriteString(spacing.ReplaceAllString(shown(m), " "))
		return nil
	})
	return strings.ReplaceAll(text.String(), "\n", "\n\n"), err
}

var spacing = regexp.MustCompile(`[ \t]+`)
