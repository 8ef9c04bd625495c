package pool

import "slices"

// tick orders a host's replies. Zero is before all of them.
type tick int

// after is the held answers that a reply is known to have been given after: those
// heard before its batch was sent, and those before it in the batch.
type after struct{ sent, batchBegins tick }

var everything = after{}

func (a after) includes(held *Job) bool { return a.since(held.heardAt) }

func (a after) since(heard tick) bool { return heard <= a.sent || heard > a.batchBegins }

// awaited is what a held answer needs.
type awaited uint8

const (
	aRefusal     awaited = iota // it is an acceptance
	anAcceptance                // it is a refusal
	theWording                  // of "no such user" at its site, as it gives no cause
	aControl                    // which a doubtful refusal needs on its own connection, once one is known
)

func (h *host) hold(job *Job, awaits awaited) {
	job.awaits = awaits
	h.held = append(h.held, job)
	*job.heldCount()++
}

func (j *Job) heldCount() *int {
	if j.awaits == aRefusal {
		return &j.site.heldAcceptances
	}
	return &j.site.heldRefusals
}

// release lets go of the held jobs that match, and hands each to then.
func (h *host) release(matches func(*Job) bool, then func(*Job)) {
	h.held = slices.DeleteFunc(h.held, func(job *Job) bool {
		if !matches(job) {
			return false
		}
		*job.heldCount()--
		then(job)
		return true
	})
}

// prove ends a held job, or asks again if its answer came at a bad time.
func (p *Pool) prove(job *Job) {
	switch {
	case !job.suspect:
		if job.awaits == aRefusal && !isPostmaster(job.Recipient) {
			job.site.proved = job.Recipient
		}
		p.finish(job, Proved)
	case job.rechecks < maxRechecks:
		job.rechecks++
		p.enqueue(job)
	default:
		p.finish(job, Turned)
	}
}

// suspectRun marks the held answers of one kind, except those that have been asked twice.
func (h *host) suspectRun(awaits awaited) {
	for _, job := range h.held {
		if job.awaits == awaits && job.rechecks == 0 {
			job.suspect = true
		}
	}
}
