package status

import (
	"cmp"
	"fmt"
	"time"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/streams"
)

const (
	takenUp  = "Its sentences go through again by themselves while `idiolect up` runs, and no kept reply is paid for again."
	notTruth = "Nothing else holds them: restore the home from a backup, or go on without them."
)

var remedies = map[string]string{
	topics.Sentences.Name: "`idiolect up` brings back those that had been embedded. Ingest the latest files again for the others, and repeat the latest `forget`.",
	topics.Pairs.Name:     takenUp + " Repeat the latest `import`, `mine`, `roundtrip` and `forget`.",
	topics.Rejected.Name:  takenUp, topics.Embedded.Name: takenUp, topics.Accepted.Name: takenUp, topics.Candidates.Name: takenUp, topics.Parked.Name: takenUp,
	topics.Replies.Name:     "The pairs are whole, but what was spent on those replies no longer counts against the budget.",
	topics.Checkpoints.Name: "`idiolect train` makes a new checkpoint.",
	topics.Jobs.Name:        "`idiolect train` starts a new job.",
}

// Damage words what the embedded broker has lost, each with its remedy.
func Damage(kafka *streams.Client) []string {
	lines := []string{}
	for _, d := range kafka.Damage() {
		lost, remedy := "records", cmp.Or(remedies[d.Topic], notTruth)
		if d.Lost > 0 {
			lost = fmt.Sprint("its last ", d.Lost, " records")
		}
		lines = append(lines, fmt.Sprintf("On %s, partition %d of the topic %s was found to have lost %s. %s Then check the disk, and delete %s.",
			d.At.Format(time.DateOnly), d.Partition, d.Topic, lost, remedy, d.Report))
	}
	return lines
}
