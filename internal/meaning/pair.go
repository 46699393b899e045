package meaning

import (
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/internal/text/prose"
)

// pair is a source and its rewrite as the rules read them.
type pair struct {
	Judge
	source, rewrite side
	chinese         bool
}

type side struct {
	text  string
	words []string // in standard spelling, with contractions written out
}

func (j Judge) read(source, rewrite string) pair {
	return pair{j, readSide(source, rewrite), readSide(rewrite, source), language.Detect([]string{source}) == language.Chinese}
}

var contractions = strings.NewReplacer("can't", "can not", "cannot", "can not", "won't", "will not", "shan't", "shall not", "ain't", "is not", "let's", "let us",
	"n't", " not", "'ll", " will", "'ve", " have", "'re", " are", "'m", " am", "'d", " 'd", "'s", " 's")

// changes counts the words of content that the rewrite has lost, and those that it has gained.
func (p pair) changes() (lost, gained int) {
	return len(p.rewrite.lacking(p.source.content())), len(p.source.lacking(p.rewrite.content()))
}

func readSide(text, other string) side {
	standard := strings.Join(prose.Words(respell(text, other, false)), " ")
	return side{text, strings.Fields(contractions.Replace(standard))}
}

// occurrences counts the places that hold any of some words. An underscore joins the words of a phrase.
func (s side) occurrences(list string) (n int) {
	for phrase := range strings.FieldsSeq(list) {
		for i, word := range s.words {
			if strings.HasPrefix(phrase, word) && (phrase == word || strings.HasPrefix(strings.Join(s.words[i:], "_")+"_", phrase+"_")) {
				n++
			}
		}
	}
	return n
}

func (s side) has(list string) bool { return s.occurrences(list) > 0 }

// at is empty beyond either end.
func (s side) at(i int) string {
	if i < 0 || i >= len(s.words) {
		return ""
	}
	return s.words[i]
}

// content lists the words that name something.
func (s side) content() []string {
	return slices.DeleteFunc(slices.Clone(s.words), func(w string) bool { return functionWords[w] || interjections[w] })
}

// lacking lists those of some words that are not there in any form.
func (s side) lacking(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(w string) bool {
		return slices.ContainsFunc(s.words, func(own string) bool { return stem(own) == stem(w) })
	})
}

// stem is the same for most of an English word's forms.
func stem(word string) string {
	for _, suffix := range []string{"ing", "eth", "est", "ed", "ly", "es", "er", "s"} {
		if rest, ok := strings.CutSuffix(word, suffix); ok && len(rest) > 1 {
			word = rest
			break
		}
	}
	if n := len(word); n > 2 && (word[n-1] == word[n-2] && word[n-1] >= 'a' && word[n-1] <= 'z' || strings.IndexByte("eiys", word[n-1]) >= 0) {
		return stem(word[:n-1])
	}
	return word
}

var functionWords = set(`a an the this that these those there here it its i me my mine myself we us our ours ourselves you your yours yourself he him his himself
	she her hers herself they them their theirs themselves who whom whose which what when where why how am is are was were be been being do does did done have has had
	having will would shall should can could may might must ought 's 'd got get gets going go goes went let to of in on at by for with from as into onto about up out
	along and or but so then than if because though although while not no nor very really quite just right mighty pretty awful too also some any all one such much
	please now indeed most good think guess`)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}
