package checkpoints

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/idiolect/idiolect/schemas"
)

// cachedJobs is how many of a model's jobs keep their files in a bucket's cache.
const cachedJobs = 3

// ofAJob matches the name of a checkpoint or a workspace, and gives its model and its job's sequence number.
var ofAJob = regexp.MustCompile(`^(.+)-(\d{4,})-(?:[0-9a-f]{8}|[a-z]+-d\d+-[0-9a-f]+(?:\.lock)?)$`)

// trimCache removes the local copies that are long superseded by a checkpoint. The bucket still has them.
func (s Store) trimCache(newer schemas.Checkpoint) {
	sequence, err := strconv.Atoi(strings.TrimPrefix(newer.Job, newer.Model+"-"))
	if s.bucket == nil || err != nil {
		return
	}
	for _, folder := range []string{s.dir, filepath.Join(s.dir, workFolder)} {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if match := ofAJob.FindStringSubmatch(entry.Name()); match != nil && match[1] == newer.Model {
				if older, _ := strconv.Atoi(match[2]); older <= sequence-cachedJobs {
					_ = os.RemoveAll(filepath.Join(folder, entry.Name())) // at worst it takes room
				}
			}
		}
	}
}
