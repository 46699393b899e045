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

func readSide(text, other string) side {
	standard := strings.Join(prose.Words(respell(text, other, false)), " ")
	return side{text, strings.Fields(contractions.Replace(standard))}
}

// has reports whether any of some words is there. An underscore joins the words of a phrase.
func (s side) has(list string) bool {
	text := "_" + strings.Join(s.words, "_") + "_"
	for phrase := range strings.FieldsSeq(list) {
		if strings.Contains(text, "_"+phrase+"_") {
			return true
		}
	}
	return false
}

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
	please now indeed most good`)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}
