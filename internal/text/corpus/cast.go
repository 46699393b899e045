package corpus

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/speaker"
	"github.com/idiolect/idiolect/internal/text/voices"
)

const (
	// Everyone is the speaker's name that takes them all.
	Everyone = "*"
	// mostNamed speakers are listed in a message.
	mostNamed = 20
)

// Voice is who wrote a row, where its file says.
type Voice struct {
	Name    string
	Aliases string // one a line
	Chat    bool   // whether it must not be mixed with others unasked
}

// Speaker is a name, and how many sentences are under it.
type Speaker struct {
	Name      string `json:"name"`
	Sentences int    `json:"sentences"`
}

// Undecided is the error of a run whose speaker has yet to be chosen.
type Undecided struct {
	Speakers []Speaker // the one who says most first
	message  string
}

func (u Undecided) Error() string { return u.message }

// Cast chooses among the speakers of all a run's files, since an export has many. It passes a row on at once, unless that depends on rows to come.
type Cast struct {
	Wanted []string // names or aliases, in any case
	Apart  bool     // whether each speaker has a style of that name
	Ask    bool     // whether tables and scripts are refused as chats are
	Note   func(string)

	counts   map[string]int
	chatters map[string]bool
	styles   map[string]string // whose each is
	matched  map[string]bool
	given    map[string]bool // the files that were not found in a folder, if any may be
	nobodys  map[string]bool // those that were, and name no speakers
	exact    map[string]bool // the wanted names, in lower case, that somebody has to the letter
	alike    []Row           // whose speakers differ in case from one who is wanted
	held     []Row
	fresh    bool // whether a row has come since the last flush
	unspoken bool // whether some row had no speaker
	others   int
}

// Add takes a row that has no problem.
func (c *Cast) Add(row Row, use func(Row) error) error {
	if c.counts == nil {
		c.counts, c.styles, c.exact = map[string]int{}, map[string]string{}, map[string]bool{}
		c.chatters, c.matched, c.nobodys = map[string]bool{}, map[string]bool{}, map[string]bool{}
	}
	name := row.Voice.Name
	if c.fresh = true; name != "" {
		c.counts[name]++
	}
	switch chosen := len(c.Wanted) > 0 && !slices.Contains(c.Wanted, Everyone); {
	case chosen && name == "" && c.given != nil && !c.given[row.File]:
		c.nobodys[row.File] = true
		return nil
	case chosen && name == "":
		if c.unspoken = true; len(c.matched) == 0 { // the name may be wrong for all of it
			c.held = append(c.held, row)
			return nil
		}
	case chosen && !c.wants(row.Voice):
		c.others++
		return nil
	case chosen && c.lookalike(name):
		c.alike = append(c.alike, row)
		return nil
	case chosen:
		if err := c.release(use); err != nil {
			return err
		}
	case len(c.Wanted) == 0 && !c.Apart && name != "" && (row.Voice.Chat || c.Ask):
		if c.chatters[name], c.held = true, append(c.held, row); len(c.chatters) > 1 {
			c.held = nil
		}
		return nil
	}
	return c.pass(row, use)
}

// lookalike reports a name that is wanted only in another case. It is somebody else's if anybody has the name as it is wanted.
func (c *Cast) lookalike(name string) bool {
	name = speaker.Spaced(name)
	if slices.ContainsFunc(c.Wanted, func(own string) bool { return speaker.Spaced(own) == name }) {
		c.exact[strings.ToLower(name)] = true
		return false
	}
	// An address has no case.
	return !strings.Contains(name, "@") && slices.ContainsFunc(c.Wanted, func(own string) bool { return strings.EqualFold(speaker.Spaced(own), name) })
}

func (c *Cast) pass(row Row, use func(Row) error) error {
	if name := row.Voice.Name; c.Apart && name != "" && name != voices.Unnamed {
		row.Style = speaker.StyleOf(name)
		if c.styles[row.Style] = cmp.Or(c.styles[row.Style], name); !strings.EqualFold(c.styles[row.Style], name) {
			return fmt.Errorf("%q and %q would both be the style %s: give each a run with --speaker and --style", c.styles[row.Style], name, row.Style)
		}
	}
	return use(row)
}

func (c *Cast) wants(v Voice) (wanted bool) {
	for name := range strings.SplitSeq(v.Name+"\n"+v.Aliases, "\n") {
		for _, own := range c.Wanted {
			if name != "" && strings.EqualFold(speaker.Spaced(name), speaker.Spaced(own)) {
				c.matched[own], wanted = true, true
			}
		}
	}
	return wanted
}

func (c *Cast) release(use func(Row) error) (err error) {
	for i := 0; err == nil && i < len(c.held); i++ {
		err = c.pass(c.held[i], use)
	}
	c.held = nil
	return err
}

// Flush passes on what is held, or says why not. More rows may follow.
func (c *Cast) Flush(use func(Row) error) error {
	if !c.fresh {
		return nil
	}
	c.fresh = false
	for _, row := range c.alike {
		if c.exact[strings.ToLower(speaker.Spaced(row.Voice.Name))] {
			c.others++
		} else {
			c.held = append(c.held, row)
		}
	}
	c.alike = nil
	speakers, listed := c.speakers()
	missing := slices.DeleteFunc(slices.Clone(c.Wanted), func(name string) bool { return c.matched[name] || slices.Contains(c.Wanted, Everyone) })
	switch {
	case len(speakers) == 0 && (len(missing) > 0 || c.Apart):
		return Undecided{message: "the text names no speakers: read it without choosing one, name their column with --speaker-column, or give --format play"}
	case len(missing) > 0:
		return Undecided{speakers, fmt.Sprintf("nobody is called %q: --speaker takes one of %s", missing[0], listed)}
	case len(c.chatters) > 1:
		return Undecided{speakers, fmt.Sprintf("there are several speakers, with so many sentences: %s. Choose one with --speaker NAME", listed)}
	}
	if err := c.release(use); err != nil {
		return err
	}
	switch {
	case c.Note == nil:
	case len(c.matched) > 0:
		if c.Note(fmt.Sprintf("Left out %d sentences of other speakers.", c.others)); c.unspoken {
			c.Note("What names no speakers was read whole.")
		}
		if files := slices.Sorted(maps.Keys(c.nobodys)); len(files) > 0 {
			c.Note(fmt.Sprintf("Left out %d files that name no speakers: %s. Give one by itself to have it read.", len(files), strings.Join(files[:min(len(files), mostNamed)], ", ")))
		}
	case len(c.Wanted) == 0 && !c.Apart && len(speakers) > 1:
		c.Note(fmt.Sprintf("These are the words of several speakers: %s. --speaker NAME keeps one's.", listed))
	}
	c.others = 0
	clear(c.nobodys)
	return nil
}

func (c *Cast) speakers() (all []Speaker, listed string) {
	for _, name := range slices.Sorted(maps.Keys(c.counts)) {
		all = append(all, Speaker{name, c.counts[name]})
	}
	slices.SortStableFunc(all, func(a, b Speaker) int { return b.Sentences - a.Sentences })
	var items []string
	for _, s := range all[:min(len(all), mostNamed)] {
		items = append(items, fmt.Sprintf("%.80q (%d)", s.Name, s.Sentences))
	}
	if len(all) > mostNamed {
		items = append(items, fmt.Sprintf("and %d more", len(all)-mostNamed))
	}
	return all, strings.Join(items, ", ")
}
