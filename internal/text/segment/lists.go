package segment

import (
	"regexp"
	"strconv"
)

const marker = `([•⁃◦‣] ?)?(\d{1,3}|[a-z])(\.\)|[.)])\s+`

var (
	firstMarker = regexp.MustCompile(`^\s*` + marker)
	laterMarker = regexp.MustCompile(`\s` + marker)
)

// listItems finds the items of a list that a paragraph opens with: where each but the first starts, and where their markers end.
func listItems(text string) (starts []int, markers map[int]bool) {
	first := firstMarker.FindStringSubmatch(text[:min(len(text), reach)])
	if first == nil {
		return nil, nil
	}
	markers = map[int]bool{len(first[0]): true}
	wanted := successor(first[2])
	for _, m := range laterMarker.FindAllStringSubmatchIndex(text, -1) {
		if text[m[4]:m[5]] == wanted && text[m[6]:m[7]] == first[3] {
			starts, markers[m[1]], wanted = append(starts, m[0]+1), true, successor(wanted)
		}
	}
	return starts, markers
}

func successor(label string) string {
	if n, err := strconv.Atoi(label); err == nil {
		return strconv.Itoa(n + 1)
	}
	return string(rune(label[0] + 1))
}
