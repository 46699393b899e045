package spans

import (
	"regexp"
	"strings"
)

const (
	pathPart = `[\w.@~+*-]*[\w*]`
	figure   = `\d+(?:[.,]\d+)*`
	units    = `[kKMGTP]i?[Bb](?:/s|ps)?|[kMG]?Hz|[kmcnµ]?m|[km]?g|m?[lL]|[mnµ]s|[kM]?Wh?|mAh?|V|dB|km/h|m/s|mph|rpm|fps|dpi|px|pt|em|ft|mi|lbs?|oz|min|sec|hrs?|[AaPp][Mm]|` +
		`USD|EUR|GBP|HP|MP|XP|(?:kilo|mega|giga|centi|milli)?(?:byte|met(?:er|re)|gram|lit(?:er|re)|second|watt)s?|(?:minute|hour|day|week|month|year|mile|yard|pound|ounce|` +
		`ton|degree|dollar|euro|cent)s?|inch(?:es)?|feet|percent`
)

// atoms are tried in this order.
var atoms = strings.Join([]string{
	`<(?:[a-z][\w+.-]*:[^\s<>]+|[^\s<>@]+@[^\s<>]+|[@#!:][^\s<>-][^\s<>]*)>|<[?%].*?[?%]>`,     // autolinks, chat mentions, templates
	`(?:\b[A-Za-z][\w+.-]*://|\bwww\.|\bmailto:)[^\s<>"“”\x{3000}-\x{303f}\x{ff00}-\x{ff65}]+`, // addresses
	`[\w.+-]+@[\w-]+(?:\.[\w-]+)+`,                                                                                             // e-mail
	`(?:\b[A-Za-z]:|\B\\)(?:\\[\w$.-]*[\w$])+\\?`,                                                                              // Windows paths
	`\B(?:~|\.\.?)?(?:/` + pathPart + `)+/?`,                                                                                   // paths from a root
	`\b\w[\w-]*(?:(?:/` + pathPart + `){2,}/?|/[\w-]+(?:\.\w+)+|/\B)`,                                                          // and from a folder
	`\b\w[\w-]*(?:\.[\w-]+)*(?:\.[A-Za-z][A-Za-z0-9]+|\w\.[ch]\b)(?::\d+)?(?:/[\w./?=&%#~-]*[\w/])?(?:\(\))?`,                  // files and hosts
	`%%|%[A-Z_]{2,}%|%(?:\d+\$|\(\w+\))?[-+0#]*(?:\d*|\*)(?:\.(?:\d+|\*))?(?:ll?|h|z)?[sdifuxXoegcpqvr@]|\B%[A-Za-z]\b|\B%\d+`, // printf
	`\$\$.+?\$\$|\$[^\s$][^$\n]*[\\^=][^$\n]*[^\s$]\$`,                                                                         // mathematics
	`[$€£¥]` + figure + `(?:[kKMB]\b| (?:thousand|[mb]illion|trillion)\b)?`,                                                    // money
	`\$\([^()\s]+\)|\$[A-Za-z_]\w*(?:\.\w+)*\$?|\B:[A-Za-z_]\w*(?::\B)?`,                                                       // variables
	`\B@[\w.-]*\w(?:@[\w.-]*\w)?|\B#[\pL\pN_]+`,                                                                                // handles
	`&(?:\w+|#\d+|#x[[:xdigit:]]+);|\B&[A-Za-z]+|\b[A-Za-z]+&[a-z]+(?:;|\b)|\\[[:punct:]t]`,                                    // entities, access keys, escapes
	`\b` + figure + `(?:[-–]` + figure + `)?[ \x{a0}]?(?:%|°[CF]?|[€£]|(?:` + units + `)\b)`,                                   // numbers with units
	`\b(?:v\d+(?:\.\d+)+|\d+(?:[.:/-]\d+){2,}|\d+:\d\d|0x[[:xdigit:]]+)(?: ?[AaPp][Mm])?\b`,                                    // versions, dates, times
	`\b(?:__\w+__|[A-Za-z0-9]+(?:_+[A-Za-z0-9]+)+|[a-z]+[A-Z]\w*)(?:\(\))?|\b\w+\(\)`,                                          // identifiers
}, "|")

// start matches a whole span, or the start of one whose end takes counting. Its groups are named by the constants below.
var start = regexp.MustCompile(`(` + atoms + `)` +
	`|(?s:(<!--.*?-->)|(</?[A-Za-z0-9#](?:"[^"<]*"|'[^'<]*'|[^<>])*>|</>))` +
	"|(`+)" + `|([$%#]?\{|!?\[)|(\*+|_+|~~)|(\\[nN])|(--?[A-Za-z][\w-]*(?:=\S*\w)?|\.[a-z]\w+)`)

const (
	atomGroup = iota + 1
	commentGroup
	tagGroup
	codeGroup
	bracketGroup
	emphasisGroup
	newlineGroup
	spacedGroup // a flag or a hidden file, but only after a space
)

var (
	// marker starts a line as a heading, an item, a quotation or a speaker's turn, or takes all of it as a directive.
	marker = regexp.MustCompile(`(?m)^[ \t]*(?:(?::::|!!!).*|(?:>[ \t]*|(?:#{1,6}|[-*+•]|\d{1,3}[.)]|\[[ xX]\]|\[\^\w+\]:|[A-Z]{2}[A-Z ]*:)[ \t]+)+)`)

	tagName = regexp.MustCompile(`^.(/?)([\w#-]*)`)
	// verbatim opens an element whose content is not prose.
	verbatim = regexp.MustCompile(`(?i)^<(?:(?:code|kbd|samp|var|tt|pre|script|style|svg|math|noparse)[\s>]|[^>]*\s(?:translate\s*=\s*["']?no\b|class\s*=[^=]*\bnotranslate\b))`)
)

// Verbatim reports whether an opening tag says that its element's content is to be left alone.
func Verbatim(tag string) bool { return verbatim.MatchString(tag) }

// plain spares most sentences the regular expressions.
func plain(text string) bool {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case strings.IndexByte("<>{[`*_~#@$%&:/\\+\n0123456789", c) >= 0, strings.HasPrefix(text[i:], "()"), strings.HasPrefix(text[i:], "!!!"), strings.HasPrefix(text[i:], "•"):
			return false
		case c == '.' && i+1 < len(text) && text[i+1] >= 'A' && text[i+1] <= 'z':
			return false
		case c == '-' && (i == 0 || text[i-1] <= ' '), c >= 'A' && c <= 'Z' && i > 0 && text[i-1] >= 'a' && text[i-1] <= 'z':
			return false
		}
	}
	return true
}
