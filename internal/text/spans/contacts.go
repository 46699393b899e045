package spans

import (
	"net/netip"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// These take the place of contact details. They are atoms themselves, so a rewrite must keep them.
const (
	maskEmail, maskPhone, maskCard, maskAccount, maskNumber, maskKey = "{email}", "{phone}", "{card}", "{account}", "{number}", "{key}"

	fewestDigits, mostPhoneDigits = 7, 15
	shortestKey                   = 20
)

const (
	// spelt is a character of an address. Chinese has no spaces, so its characters count only where no others are.
	spelt = `(?:[^\P{L}\p{Han}]|[\pM\d_-])`
	// secret is a word with a digit, or what quotation marks hold.
	secret = `(?:["“]([^"”\n]*\d[^"”\n]*)["”]|["']?([!#-&(-~]*\d(?:[!#-&(-~]*[^\s"'.,;:!?)\x{80}-\x{10ffff}])?))`
	// After a label that prose also uses, a secret needs a verb or a mark before it.
	label = `(?:(?:\b|_)(?:(?:pass(?:word|code|phrase|wd)|pwd|pin|cv[vc])(?:'s| code| number)?(?:(?: (?:for|of|to|on)(?: \pL+){1,3})? (?:is|was)\b)? *[:=–-]? *|` +
		`(?:secret|token|api[ _-]?key)(?: is | was |: ?| ?= ?))|密码(?:是|为)?[:： ]*)`
	shortestSecret = 3
)

var (
	// detail's groups are those of masks, below.
	detail = regexp.MustCompile(`(\{(?:email|phone|card|account|number|key)\})` +
		`|((?:(?:` + spelt + `|[.+%])+(?:'(?:` + spelt + `|[.+%])+)*|\p{Han}{1,4})@[\pL\d-]+(?:\.[\pL\d-]+)*?(?:\.` + spelt + `+)*\.(?:[^\P{L}\p{Han}]{2,}|中国))` +
		`|\b((?:[sprk]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_)[\w-]{16,}|A[KS]IA[A-Z\d]{16}|AIza[\w-]{30,}|eyJ[\w-]+\.[\w-]+\.[\w-]*)` +
		`|(?i:` + label + secret + `|\bkey(?: is |: ?| ?= ?)([\w+/=-]{20,}))|://[^\s:/@]+:([^\s/@]+)@` +
		`|\b([A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?|[a-z]{2}\d\d(?: ?[a-z]{4})?(?: ?\d{4}){2,7}(?: ?\d{1,3})?)\b` +
		`|([A-Za-z\d+_-]{20,}={0,2})` +
		`|((?:[+＋] ?)?(?:\(\p{Nd}{1,5}\)|\p{Nd})(?:(?:[ \x{a0}\x{202f}./‐‑–—-]| [-/] |  )?(?:\(\p{Nd}{1,5}\)|\p{Nd}))+)`)
	// masks are for a mask, an address, a key by its prefix, a secret after its label in three ways, a URL's password, an IBAN, a long token and a run of digits.
	masks = [...]string{2: maskEmail, maskKey, maskKey, maskKey, maskKey, maskKey, maskAccount, maskKey, ""}
	// quantity is a date, some years, a list of small numbers, a decimal or thousands in groups.
	quantity = regexp.MustCompile(`^(?:(?:\d{4}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-]\d{4})(?: \d\d?(?:\.\d\d)?)?|(?:(?:1\d|20)\d\d[ /–-]*)+|\d\d?[.]\d\d ?[–-] ?\d\d?[.]\d\d|` +
		`\d(?: \d){1,8}|\d+\.\d+|[1-9]\d?(?:[ \x{a0}\x{202f}.]\d{3})+|[1-9]\d{0,2}(?:[ \x{a0}\x{202f}.]?000){2,}|[1-9]\d{0,3}0{5,})$`)
)

// Masked is a text without its contact details.
type Masked struct {
	Text    string
	details map[string][]string // by mask, in order
}

// Mask replaces e-mail addresses, the numbers of phones, cards and accounts, and what looks like a key. Doing it twice changes nothing more.
func Mask(text string) Masked {
	m := Masked{Text: text}
	if !strings.ContainsFunc(text, func(r rune) bool { return r == '@' || r == '_' || unicode.IsDigit(r) }) && !strings.Contains(text, "k-") { // as few sentences do
		return m
	}
	var out strings.Builder
	at := 0
	for _, match := range detail.FindAllStringSubmatchIndex(text, -1) {
		group := 1
		for match[2*group] < 0 {
			group++
		}
		from, to := match[2*group], match[2*group+1]
		found := text[from:to]
		mask := masks[group]
		switch {
		case group == 1:
			mask = found
		case group == 5 && len(found) < shortestSecret, group == 6 && digits(found) == 0 && Mask(found).Text == found, group == 8 && digits(found) < 10:
			continue
		case group == 9 && !random(found), group == 10:
			mask = numbered(text[:from], found)
		}
		if mask == "" {
			continue
		} else if m.details == nil {
			m.details = map[string][]string{}
		}
		m.details[mask] = append(m.details[mask], found)
		out.WriteString(text[at:from] + mask)
		at = to
	}
	m.Text = out.String() + text[at:]
	return m
}

// Restore puts the details back into a rewrite of the masked text.
func (m Masked) Restore(rewrite string) string {
	for mask, details := range m.details {
		parts := strings.SplitN(rewrite, mask, len(details)+1)
		for i := range len(parts) - 1 {
			parts[i] += details[i]
		}
		rewrite = strings.Join(parts, "")
	}
	return rewrite
}

func digits(text string) (n int) {
	for _, r := range text {
		if unicode.IsDigit(r) {
			n++
		}
	}
	return n
}

// random reports a token that goes back and forth between letters and digits, as words with a number do not.
func random(token string) bool {
	turns := 0
	for i := 1; i < len(token); i++ {
		if a, b := rune(token[i-1]), rune(token[i]); alphanumeric(a) && alphanumeric(b) && unicode.IsDigit(a) != unicode.IsDigit(b) {
			turns++
		}
	}
	return turns >= 4 && len(token) >= shortestKey
}

// numbered returns the mask of a run of digits, or nothing for a quantity.
func numbered(before, run string) string {
	sign, _ := utf8.DecodeLastRuneInString(before)
	_, notIP := netip.ParseAddr(run)
	switch n := digits(run); {
	case notIP == nil && len(run) != len("20.12.19.87"): // which may be a phone's
		return ""
	case n < fewestDigits || unicode.Is(unicode.Sc, sign) || quantity.MatchString(run) || 2*n < utf8.RuneCountInString(run) && strings.ContainsFunc(run, unicode.IsLetter):
		return ""
	case n >= 13 && n <= 19 && run[0] >= '2' && run[0] <= '6' && luhn(run):
		return maskCard
	case n <= mostPhoneDigits && (run[0] == '0' || n < utf8.RuneCountInString(run)):
		return maskPhone
	}
	return maskNumber
}

func luhn(run string) bool {
	sum, place := 0, digits(run)
	for _, r := range run {
		if r >= '0' && r <= '9' {
			value := int(r-'0') << (1 - place%2)
			sum, place = sum+value/10+value%10, place-1
		}
	}
	return sum%10 == 0
}
