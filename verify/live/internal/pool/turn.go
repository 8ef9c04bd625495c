package pool

import (
	"time"

	"github.com/mailknock/mailknock/internal/reply"
)

// What follows a failed control: the answers since the last good one are not
// believed, and the host is left alone for a while.

// deniesEverybody pauses the host, or only the site if no other has shown it.
func (p *Pool) deniesEverybody(control *Job) {
	s, h := control.site, control.site.host
	paused := &s.pause
	h.deniedAllAt = h.clock
	h.release(func(job *Job) bool { return job.awaits == anAcceptance }, func(job *Job) {
		if job.site != s {
			paused = &h.pause
		}
		p.finish(job, Turned)
	})
	// After fewer, it may be the control's own mailbox that has gone.
	if h.refusalRun >= refusalsPerControl {
		paused.begin(Answer{Proof: Turned, Reading: reply.Reading{Meaning: reply.NoMailbox}})
	}
}

// acceptsEverybody pauses only the site, as one tenant may have changed its settings.
func (p *Pool) acceptsEverybody(s *site, affected func(*Job) bool) {
	h := s.host
	s.deniedTime = time.Time{}
	s.accepted, s.acceptedBefore = s.proved, "" // those accepted since may be dead
	if s.accepted == "" && h.acceptedBy == s {
		h.acceptedBy = nil
	}
	h.release(affected, func(job *Job) { p.finish(job, Turned) })
	h.doubtAcceptances()
	s.pause.begin(Answer{Proof: Turned, Reading: reply.Reading{Meaning: reply.Accepted}})
}

// doubtAcceptances has each of the host's sites refuse someone before its acceptances count again.
func (h *host) doubtAcceptances() {
	h.acceptedAllAt = h.clock
	for _, job := range h.held {
		job.suspect = job.suspect || job.awaits == aRefusal
	}
}

// doubtCatchAll takes a refusal at a site that accepted a made-up address, which may
// have been in a turn that is over. Once is enough: some catch-alls do refuse a few.
func (s *site) doubtCatchAll() {
	if !s.retested {
		s.retested, s.testedAt = true, time.Time{}
		s.host.suspectRun(aRefusal)
	}
}
