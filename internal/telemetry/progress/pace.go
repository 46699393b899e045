package progress

import (
	"fmt"
	"time"
)

// The pace is that of the latest stretch of work, once there is enough of it to tell. The stretch is at most half the
// time so far, because what needs no teacher, such as a stored reply, is done in a burst at the start.
const shortestStretch, longestStretch = 10 * time.Second, 5 * time.Minute

// filled is more than the local teacher's batch, whose first answers come at a twentieth of its pace.
const filled = 64

// pace is how far the work had come at times a second or more apart. It starts with the first that is done, so loading does not count.
type pace struct {
	began time.Time
	marks []mark
}

type mark struct {
	at   time.Time
	done int64
}

func (p *pace) note(now time.Time, done int64) {
	if done == 0 || len(p.marks) > 0 && now.Sub(p.marks[len(p.marks)-1].at) < time.Second {
		return
	} else if len(p.marks) == 0 {
		p.began = now
	}
	p.marks = append(p.marks, mark{now, done})
	for len(p.marks) > 2 && now.Sub(p.marks[1].at) >= min(longestStretch, max(shortestStretch, now.Sub(p.began)/2)) {
		p.marks = p.marks[1:]
	}
}

// left is a remark on the time until the total, or nothing.
func (p pace) left(total int64) string {
	if len(p.marks) < 2 {
		return ""
	}
	first, last := p.marks[0], p.marks[len(p.marks)-1]
	stretch := last.at.Sub(first.at)
	if stretch < shortestStretch || last.done <= first.done || last.done < min(total/10, filled) || last.done >= total {
		return ""
	}
	return ", " + About(time.Duration(float64(stretch)*float64(total-last.done)/float64(last.done-first.done))) + " left"
}

// About writes a wait as roughly as it is known.
func About(wait time.Duration) string {
	switch minutes := wait.Minutes(); {
	case minutes < 0.75:
		return "under a minute"
	case minutes < 1.5:
		return "about a minute"
	case minutes < 120:
		return fmt.Sprintf("about %.0f minutes", minutes)
	}
	return fmt.Sprintf("about %.1f hours", wait.Hours())
}
