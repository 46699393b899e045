package document

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/idiolect/idiolect/internal/text/scan"
)

var (
	keyword   = regexp.MustCompile(`^\s*(msgctxt|msgid|msgid_plural|msgstr(?:\[\d+\])?)?\s*(".*")\s*$`)
	escapeInC = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`, "\r", `\r`, "\a", `\a`, "\b", `\b`, "\f", `\f`, "\v", `\v`)
)

// field is a keyword of a message, with its strings joined.
type field struct{ name, text, raw string }

// message is an entry of a gettext catalogue.
type message struct {
	id, plural   string
	translations []field
	fuzzy        bool // whether it awaits a translator, and so is not shown
}

// catalogue restyles each msgstr, or where that is empty, fills it with its msgid restyled.
func catalogue(p *pass, in io.Reader) error {
	var m message
	var name string
	for line, err := range scan.Lines(in, 0) {
		if err != nil {
			return err
		}
		number, raw := line.Number, line.Raw
		match := keyword.FindStringSubmatch(raw)
		if len(m.translations) > 0 && (match == nil || match[1] != "" && !strings.HasPrefix(match[1], "msgstr")) {
			m.end(p)
			m = message{}
		}
		if bare := strings.TrimSpace(raw); bare == "" || bare[0] == '#' {
			m.fuzzy = m.fuzzy || strings.HasPrefix(bare, "#,") && strings.Contains(bare, "fuzzy")
			p.keep(raw)
			continue
		} else if match == nil {
			return fmt.Errorf("line %d is neither a comment nor a keyword with a string: mend it, or give another format", number)
		}
		text, err := strconv.Unquote(strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\?`, `?`).Replace(match[2]))
		if err != nil {
			return fmt.Errorf("line %d has a stray quotation mark or backslash: escape it", number)
		}
		if match[1] != "" {
			name = match[1]
		}
		if strings.HasPrefix(match[1], "msgstr") {
			m.translations = append(m.translations, field{name: name})
		}
		if n := len(m.translations) - 1; n >= 0 {
			m.translations[n].text += text
			m.translations[n].raw += raw
			continue
		} else if name == "msgid" {
			m.id += text
		} else if name == "msgid_plural" {
			m.plural += text
		}
		p.keep(raw)
	}
	m.end(p)
	return nil
}

// end adds the translations as one part, since a message needs all its plural forms or none.
func (m message) end(p *pass) {
	var whole part
	for i, f := range m.translations {
		text := f.text
		if text == "" && m.plural != "" && (i > 0 || len(m.translations) == 1) {
			text = m.plural
		} else if text == "" {
			text = m.id
		}
		if whole.raw += f.raw; m.id == "" { // the header, which in a template names no encoding
			whole.raw = strings.Replace(whole.raw, "charset=CHARSET", "charset="+strings.ToUpper(p.decoded.Encoding), 1)
		} else if !m.fuzzy {
			whole.texts = append(whole.texts, text)
		}
	}
	whole.write = func(rewrites []string) (raw string, _ bool) {
		for i, f := range m.translations {
			if rewrites[i] == f.text {
				raw += f.raw
			} else {
				raw += f.name + ` "` + escapeInC.Replace(rewrites[i]) + `"` + f.raw[len(strings.TrimRight(f.raw, "\r\n")):]
			}
		}
		return raw, sameCounts(strings.Join(whole.texts, ""), strings.Join(rewrites, ""), "%")
	}
	p.add(whole)
}
