package groups

import (
	"cmp"
	"slices"

	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/schemas"
)

// Distilled names the setting of a compact checkpoint that says how many of an adapter's rewrites it has learnt.
const Distilled = "distilled_pairs"

// formerDefaults are the bases that earlier releases chose for a style that named none.
var formerDefaults = []string{"google-t5/t5-small", "facebook/bart-base", "fnlp/bart-base-chinese"}

// NextBase is what a model's next job starts from, unless a request names another. A model keeps the base of the
// checkpoint that it serves, which may be zero, if a user chose that. The default is the local teacher of its styles' language.
func NextBase(served schemas.Checkpoint, styles ...schemas.Style) string {
	var chosen, tag string
	for _, style := range styles {
		chosen, tag = cmp.Or(chosen, style.Base), cmp.Or(tag, style.Language)
	}
	if chosen == "" && served.Settings[Distilled] == "" && slices.Contains(formerDefaults, served.Base) {
		served.Base = ""
	}
	return cmp.Or(served.Base, chosen, language.Of(cmp.Or(tag, language.English)).Teacher)
}
