package meaning

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/text/prose"
)

// respellings has the standard form of archaic and dialect words. An underscore stands for a space.
//
//nolint:misspell // dialect
var respellings = func() map[string]string {
	standard := map[string]string{}
	for entry := range strings.FieldsSeq(`you:thou,thee,ye,ya,y'all,u your:thy,yer,yo',ur yourself:thyself,yerself,yo'self myself:meself,mysef himself:hisself
		yours:yourn,yers them:'em,em,dem the:de,th' that:dat,yon this:dis they:dey there:dah,thar where:whar,whah with:wid,wi' of:o' and:an',en for:fer
		to:unto,ter it:'t it_is:'tis,tis it_was:'twas,twas it_will:'twill,twill it_would:'twould it_were:'twere is_it:is't I'm:i's you're:thou'rt,ye're you'll:thou'lt,ye'll
		you've:ye've you'd:ye'd has:hath have:hast had:hadst does:doth do:dost did:didst are:art will:wilt shall:shalt can:canst could:couldst
		would:wouldst should:shouldst may:mayst,mayest were:wert,wast was:wuz wasn't:warn't,warnt haven't:hain't isn't:'tain't,tain't let's:le's
		before:ere,afore,befo',b'fore never:ne'er,neva,nevah ever:e'er over:o'er even:e'en often:oft,ofttimes,oftentimes until:till,til,'til
		between:betwixt,'twixt,atween among:amongst while:whilst against:'gainst,agin because:'cause,becuz,cuz,bekase about:'bout,bout along:'long
		except:'cept unless:'less,onless anything:aught nothing:naught,nought,nuthin,nuttin,nuffin perhaps:perchance,mayhap,haply,belike maybe:mebbe
		please:prithee hello:ahoy on_it:on't in_it:in't I_think:methinks I_thought:methought yes:aye,yea,ay no:nay,nah,naw why:wherefore here:hither soon:anon
		going_to:gonna,gwyne want_to:wanna got_to:gotta kind_of:kinda get:git just:jest,jist,jes' tomorrow:to-morrow today:to-day tonight:to-night
		give_me:gimme let_me:lemme suppose:s'pose appear:'pear appears:'pears appeared:'peared nowhere:nowheres anywhere:anywheres somewhere:somewheres
		mustn't:dasn't knew:knowed guess:reckon guessed:reckoned guesses:reckons`) {
		word, spellings, _ := strings.Cut(strings.ReplaceAll(entry, "_", " "), ":")
		for spelling := range strings.SplitSeq(spellings, ",") {
			standard[spelling] = word
		}
	}
	return standard
}()

// ambiguous are respellings that are standard words too. They are undone only where the other text has what they would stand for.
var ambiguous = set(`art wilt till bout en de dis u em jest git ay`)

// interjections say nothing that could be false.
var interjections = set(`hello hi hey wow well why oh o ah aye arr arrr yarr ahoy avast blimey matey mateys hearty hearties scallywag landlubber savvy alas alack lo hark marry forsooth
	verily sooth faith fie zounds sirrah sir lord god heaven thunder blast shiver timbers lad lads mate honey yo lol`)

// addressing words go with those, as in "by thunder" and "my good lord".
var addressing = set(`me my ye you thou by in i good dear old it now then`)

var (
	spelling = regexp.MustCompile(`['’]?\pL+(?:['’]\pL+)*['’]?`)
	// prefixed is a participle as in "a-going".
	prefixed = regexp.MustCompile(`\b[Aa]-(\pL+in(?:g\b|['’]))`)
	// phrases are the respellings that take more than a word.
	phrases = strings.NewReplacer("to-morrow", "tomorrow", "to-day", "today", "to-night", "tonight", "on the morrow", "tomorrow", "ere long", "soon",
		"I pray thee", "please", "I pray you", "please", "if you please", "please", "if it please thee", "please", "this here ", "this ", "that there ", "that ")
)

// standardize undoes a rewrite's dialect, which a model of inference would take for a change of meaning. Words that its source has too stay.
func standardize(rewrite, source string) string {
	return respell(withoutAsides(rewrite, source), source, true)
}

// Respelt reports a rewrite that differs only in dialect. No model is asked about it: one doubts that a quarter of sentences entail themselves.
func Respelt(source, rewrite string) bool {
	spelt := func(text string) string {
		return contractions.Replace(strings.ToLower(strings.ReplaceAll(text, "’", "'")))
	}
	return source == rewrite || spelt(source) == spelt(standardize(rewrite, source))
}

// withoutAsides drops the interjections and terms of address that a rewrite has put at either end, unless they may stand for its source's own.
func withoutAsides(rewrite, source string) string {
	own, written := strings.Split(source, ", "), prose.Words(rewrite)
	aside := func(clause, counterpart string) bool {
		words, others := prose.Words(clause), prose.Words(counterpart)
		replaced := len(own) > 1 && len(others) <= 3 && len(side{words: written}.lacking(others)) > 0
		return !replaced && slices.ContainsFunc(words, func(w string) bool { return interjections[w] && !slices.Contains(prose.Words(source), w) }) &&
			!slices.ContainsFunc(words, func(w string) bool { return !interjections[w] && !addressing[w] })
	}
	body := strings.TrimRight(rewrite, ".!?")
	clauses, stop := strings.Split(body, ", "), rewrite[len(body):]
	for len(clauses) > 1 && aside(clauses[0], own[0]) {
		clauses = append([]string{capitalized(clauses[1])}, clauses[2:]...)
	}
	for len(clauses) > 1 && aside(clauses[len(clauses)-1], own[len(own)-1]) {
		clauses = clauses[:len(clauses)-1]
	}
	return strings.Join(clauses, ", ") + stop
}

func capitalized(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

func respell(text, other string, keepShared bool) string {
	others := prose.Words(other)
	text = phrases.Replace(prefixed.ReplaceAllString(text, "$1"))
	var out strings.Builder
	end := 0
	for _, at := range spelling.FindAllStringIndex(text, -1) {
		word := text[at[0]:at[1]]
		lower := strings.ToLower(strings.ReplaceAll(word, "’", "'"))
		next := prose.Words(spelling.FindString(text[at[1]:]))
		if standard := standardWord(lower, strings.Join(next, ""), others); standard != "" && (!keepShared || !slices.Contains(others, strings.Trim(lower, "'"))) {
			if unicode.IsUpper([]rune(strings.TrimLeft(word, "'’"))[0]) {
				standard = capitalized(standard)
			}
			word = standard
		}
		out.WriteString(text[end:at[0]] + word)
		end = at[1]
	}
	return out.String() + text[end:]
}

// standardWord is empty for a word that needs no respelling. The other text's words tell what a doubtful one stands for.
func standardWord(word, next string, others []string) string {
	bare := strings.Trim(word, "'")
	switch standard := respellings[word]; {
	case ambiguous[word] && !slices.Contains(others, standard) && (word != "art" || slices.Contains(others, word)):
		return ""
	case standard != "":
		return standard
	case word == "be" && !slices.Contains(others, word):
		if i := slices.IndexFunc(others, func(w string) bool { return w == "am" || w == "is" || w == "are" }); i >= 0 {
			return others[i]
		}
		return ""
	case word == "thine" && slices.Contains(others, "yours"):
		return "yours"
	case word == "thine":
		return "your"
	case (word == "me" || word == "mine") && next != "" && !functionWords[next] && !follows(others, word, next) &&
		(follows(others, "my", next) || slices.Contains(others, "my") && !slices.Contains(others, word)):
		return "my"
	case strings.HasSuffix(word, "in'") && len(bare) > 3 || strings.HasSuffix(word, "in") && slices.Contains(others, word+"g") && !slices.Contains(others, word):
		return bare + "g"
	case slices.Contains(others, bare) || functionWords[bare]:
		return ""
	}
	for _, ending := range []string{"eth", "est", "'st", "st", "'d"} {
		if root, ok := strings.CutSuffix(word, ending); ok && len(root) > 1 && !functionWords[root] {
			if i := slices.IndexFunc(others, func(o string) bool { return stem(o) == stem(root+"s") && !strings.HasSuffix(o, "er") }); i >= 0 && (ending != "est" || slices.Contains(others, "you")) {
				return others[i]
			}
		}
	}
	return ""
}

func follows(words []string, first, second string) bool {
	return strings.Contains(" "+strings.Join(words, " ")+" ", " "+first+" "+second+" ")
}

// coinsWord finds a word that is neither the source's, in any regular spelling, nor known.
func coinsWord(p pair) bool {
	if p.Known == nil || p.chinese {
		return false
	}
	own := slices.Concat(p.source.words, prose.Words(p.source.text))
	written := prose.Words(p.rewrite.text)
	elided := func(w string) bool { // as "call'd", which would be read as two common words
		root, ok := strings.CutSuffix(w, "'d")
		return ok && !functionWords[root] && respellings[root] == "" && !slices.Contains(own, root) && !p.Known(w)
	}
	return slices.ContainsFunc(prose.Words(respell(p.rewrite.text, p.source.text, false)), elided) || slices.ContainsFunc(p.rewrite.words, func(w string) bool {
		spoken := strings.TrimSuffix(w, "g")
		return !slices.Contains(own, w) && !functionWords[w] && unicode.IsLetter([]rune(w)[0]) && !p.Known(w) && (p.Word == nil || !p.Word(w)) &&
			(!slices.Contains(written, spoken) || !p.Known(spoken)) && !slices.ContainsFunc(written, func(x string) bool { return respellings[x] == w || strings.HasPrefix(x, w+"'") && p.Known(x) })
	})
}

var anyPrefixed = regexp.MustCompile(`(?:^|\s)[Aa]-\pL+`)

// misplacesPrefix finds the "a-" of "a-going" before a word that is no participle.
func misplacesPrefix(p pair) bool {
	return len(anyPrefixed.FindAllString(prefixed.ReplaceAllString(p.rewrite.text, "$1"), -1)) > len(anyPrefixed.FindAllString(p.source.text, -1))
}
