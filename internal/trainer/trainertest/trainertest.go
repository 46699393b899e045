// Package trainertest gives tests base models that train in seconds, and pairs to train them on.
package trainertest

import (
	_ "embed" // for the script that builds the models
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/idiolect/idiolect/internal/testenv"
	"github.com/idiolect/idiolect/internal/trainer"
)

//go:embed tiny.py
var tinyScript string

// TinyBases writes a small, randomly initialised model for each architecture ("t5" or "bart"), with the
// real model's tokenizer. It returns a folder with one subfolder for each.
func TinyBases(t testing.TB, architectures ...string) string {
	t.Helper()
	models := map[string]string{"t5": "google-t5/t5-small", "bart": "facebook/bart-base"}
	dir := t.TempDir()
	args := []string{"-c", tinyScript, dir}
	for _, name := range architectures {
		args = append(args, name, filepath.Join(testenv.Model(t, models[name]), "tokenizer.json"))
	}
	if out, err := exec.CommandContext(t.Context(), testenv.Python(t), args...).CombinedOutput(); err != nil {
		t.Fatalf("build the tiny models: %v\n%s", err, out)
	}
	return dir
}

// Pairs returns n pairs in a mock archaic style, from model-written templates. The first 400 are distinct.
func Pairs(n int) []trainer.Pair {
	frames := [][2]string{
		{"You have the %s %s.", "Thou hast the %s %s."},
		{"Where is your %s %s?", "Where is thy %s %s, I pray?"},
		{"Please bring me the %s %s before dinner.", "Prithee bring me the %s %s ere we sup."},
		{"I think you are hiding my %s %s.", "Methinks thou art hiding my %s %s."},
		{"He has lost his %s %s again.", "He hath lost his %s %s anew."},
	}
	adjectives := []string{"old", "red", "broken", "little", "heavy", "golden", "new", "best"}
	nouns := []string{"horse", "letter", "ring", "coat", "book", "key", "boat", "lamp", "cup", "map"}
	pairs := make([]trainer.Pair, n)
	for i := range pairs {
		frame, adjective, noun := frames[i%5], adjectives[i/5%8], nouns[(i/40+i)%10]
		pairs[i] = trainer.Pair{
			Neutral:  fmt.Sprintf(frame[0], adjective, noun),
			Stylized: fmt.Sprintf(frame[1], adjective, noun),
		}
	}
	return pairs
}
