package pool

import (
	"time"

	"github.com/mailknock/mailknock/verify/live/internal/table"
)

// A further connection is worth opening for this many waiting jobs.
const (
	backlogPerConnection = 40
	backlogInLockstep    = 10
)

// host is one IP address that takes mail, whatever names and domains lead to it.
type host struct {
	Target
	providerName string
	provider     *provider
	sites        table.Table[string, *site]
	touched      bool

	open  int // jobs that are waiting or dealt
	queue queue
	wake  chan struct{} // tells an idle connection of new jobs

	connections int // from being planned until they have ended
	unavailable int // of those, how many are in a batch or in line for a socket
	stuck       int // of those, how many have waited long for a reply

	limits       limits
	refusals     refusalRate
	replyTimeout time.Duration // the most that any job has asked for
	answeredAt   time.Time     // about a recipient

	// Since the last good answer:
	halfOpen  bool      // one connection and one recipient at a time
	failures  int       // connections that failed
	notBefore time.Time // for the next connection
	refusedAt []*site   // where we were refused
	pause     pause

	hostEvidence
}

// allow raises the host's reply timeout, so that one hasty list fails nobody else.
func (h *host) allow(replyTimeout time.Duration) {
	if replyTimeout <= h.replyTimeout {
		return
	}
	h.replyTimeout = replyTimeout
	if h.pause.answer != nil && h.pause.answer.TimedOut() {
		h.pause = pause{}
	}
}

// openConnections sees that the host's jobs have connections to serve them.
func (p *Pool) openConnections(h *host) {
	if p.nextToAsk(h) == nil {
		return
	}
	select {
	case h.wake <- struct{}{}:
	default:
	}
	h.limits.refresh()
	most, each := h.limits.connections, backlogPerConnection
	if h.halfOpen || h.limits.patient {
		most = 1
	}
	if h.limits.lockstep || h.limits.noPipelining {
		each = backlogInLockstep
	}
	for h.connections < most {
		urgent := len(h.queue[singleLane]) > 0 && h.unavailable == h.connections
		if !urgent && h.queue.len() <= (h.connections-h.stuck)*each {
			return
		}
		c := &connection{pool: p, host: h, urgent: urgent}
		h.connections++
		c.setAvailable(urgent)
		p.workers.Go(c.run)
	}
}

// nextToAsk is the host's first job that needs a probe now, or nil. It clears away those before it.
func (p *Pool) nextToAsk(h *host) *Job {
	for job := h.queue.first(); job != nil; job = h.queue.first() {
		answer := p.standingAnswer(job)
		switch s := job.site; {
		case answer != nil:
			h.queue.removeFirst()
			p.answerUnasked(job, answer)
		case s.inTheWay(h.provider.dealt) && s.dealt > 1 && job.lane() == listLane:
			h.queue.removeFirst()
			p.undeal(job)
			p.enqueue(job)
		default:
			return job
		}
	}
	return nil
}
