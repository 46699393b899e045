package meaning

import "github.com/idiolect/idiolect/internal/text/prose"

// StartsLooping reports whether Screen finds a loop in every rewrite that starts so. Its last word may be unfinished.
func StartsLooping(source, start string) bool {
	words := prose.Words(start)
	return repeats(words[:max(0, len(words)-1)]) > repeats(prose.Words(source))
}

func loops(p pair) bool {
	return repeats(prose.Words(p.rewrite.text)) > repeats(prose.Words(p.source.text))
}

// repeats counts the places where a word comes a third time running, or a phrase of three words or more a second time.
func repeats(words []string) (places int) {
	for size := 1; 2*size <= len(words); size++ {
		run := 0
		for i := size; i < len(words); i++ {
			if run++; words[i] != words[i-size] {
				run = 0
			} else if size < 3 && run == 2*size || size >= 3 && run == size {
				places++
			}
		}
	}
	return places
}
