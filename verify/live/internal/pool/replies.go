package pool

import (
	"slices"
	"time"

	"github.com/mailknock/mailknock/internal/reply"
	"github.com/mailknock/mailknock/internal/smtp"
)

// maxRefusals is how often in a row we may be refused at one domain, or at how
// many domains of one host, before we stop probing there. Refusals that name us
// stop it sooner, and for every process (block.go).
const maxRefusals = 10

// applyReplies gives each job of a batch its answer or puts it back, and reports
// whether the connection can go on.
func (c *connection) applyReplies(b *batch) (reusable bool) {
	p, h := c.pool, c.host
	p.mu.Lock()
	defer p.unlock()
	defer c.setAvailable(true)
	p.touch(h)
	h.limits.learn(&b.known, &b.shown)
	if len(b.answers) < len(b.jobs) {
		c.unanswered = b.jobs[len(b.answers)]
	}
	if b.outOfStep(c.client.Pipelines()) {
		c.discard(b)
		return false
	}

	lastInformed := -1
	for i := range b.answers {
		if b.answers[i].informs() {
			lastInformed, c.informed = i, true
		}
		h.limits.needsControl = h.limits.needsControl || b.answers[i].Meaning.Doubtful()
	}
	reusable = b.failure == nil && !b.overrun
	follows := after{b.sentAt, h.clock}
	var again []*Job
	for i, answer := range b.answers {
		job := b.jobs[i]
		job.site.slow = b.waits[i] > slowReply
		switch {
		case answer.Meaning == reply.TooManyRecipients:
			again = append(again, job)
		case answer.Meaning.Doubtful() && !answer.Confirmed && !reusable && !b.known.needsControl:
			again = append(again, job) // the batch left no room for a control, as the next will
		case c.informed && i > lastInformed && answer.Meaning != reply.NotServed:
			// The connection answered well and then no more. That may be its own
			// limit, in whatever words, so a new one gets to say.
			again, reusable = append(again, job), false
			c.backOff(&answer)
		default:
			c.deliver(job, answer, follows)
		}
	}
	h.queue.putBack(append(again, b.jobs[len(b.answers):]...))
	if len(b.answers) > 0 {
		p.network.heard(canary{h.providerName, h.Addr})
	}
	if lastInformed >= 0 && p.paced() {
		p.share(b.jobs[lastInformed].site)
	}
	return reusable
}

// discard asks again about all that a connection has said and not confirmed.
func (c *connection) discard(b *batch) {
	p, h := c.pool, c.host
	h.release(func(job *Job) bool { return job.heardOn == c }, func(job *Job) {
		job.suspect = true
		p.prove(job)
	})
	h.queue.putBack(b.jobs)
	for _, job := range b.jobs[1:] {
		job.failures = max(job.failures, 1) // so that each goes alone
	}
	c.unanswered, c.answered = b.jobs[0], false
}

func (c *connection) deliver(job *Job, answer Answer, follows after) {
	p, h, s := c.pool, c.host, job.site
	c.answered, s.answered, h.failures, s.failures = true, true, 0, 0
	if job.control == noControl {
		h.refusals.add(!answer.Reply.OK())
	}
	switch {
	case answer.informs():
		c.noteGoodAnswer(job, &answer)
	case answer.refusesUs():
		c.noteRefusalOfUs(job, &answer)
	case answer.Meaning == reply.NotServed:
		s.countRefusal(job, &answer, maxRefusals)
	case answer.Meaning == reply.Denied: // may be a run of dead addresses, so it takes more
		s.countRefusal(job, &answer, 5*maxRefusals)
	case answer.Reply.Temporary() && job.Bulk && job.control == noControl && s.deferredAgain(job.Recipient):
		// The first time, it may have been greylisting.
		busy := answer.without(job.Recipient)
		p.noteRefusal(s, &busy)
	}
	if answer.Meaning == reply.Faulty {
		answer.Failure = &smtp.Error{Stage: smtp.AtRcpt, Reply: answer.Reply}
	}
	p.undeal(job)
	job.Answer, job.heardOn = answer, c
	p.decide(job, follows)
}

func (c *connection) noteGoodAnswer(job *Job, answer *Answer) {
	h, s, now := c.host, job.site, time.Now()
	h.halfOpen, h.refusedAt, h.answeredAt, s.refusals = false, nil, now, 0
	if h.deniedAllAt <= h.acceptedAt && (h.acceptedAllAt == 0 || h.acceptedAllAt < s.deniedAt) {
		h.pause.times, s.pause.times = 0, 0
	}
	if answer.Meaning != reply.Accepted || isPostmaster(job.Recipient) {
		return
	}
	s.deferred = nil
	if h.provider.record.troubled(now) {
		c.pool.change(h.provider, func(r *record) { r.noteAcceptance(now) })
	}
}

func (c *connection) noteRefusalOfUs(job *Job, answer *Answer) {
	h, s := c.host, job.site
	c.backOff(answer)
	anonymous := answer.without(job.Recipient)
	if answer.Meaning == reply.Throttled || answer.NamesUs() {
		c.pool.noteRefusal(s, &anonymous)
	}
	if !slices.Contains(h.refusedAt, s) && len(h.refusedAt) < maxRefusals {
		h.refusedAt = append(h.refusedAt, s)
	}
	if len(h.refusedAt) >= maxRefusals {
		h.pause.begin(anonymous)
	}
	s.countRefusal(job, answer, maxRefusals)
}

func (s *site) countRefusal(job *Job, answer *Answer, limit int) {
	s.refusals++
	if s.refusals >= limit {
		s.pause.begin(answer.without(job.Recipient))
	}
}

// backOff slows down after an answer that asks us to, or that refuses us.
func (c *connection) backOff(answer *Answer) {
	if !answer.refusesUs() {
		return
	}
	h, now := c.host, time.Now()
	c.pool.refusals.Add(1)
	h.halfOpen = true
	if answer.Meaning == reply.Throttled {
		h.notBefore = now.Add(firstBackOff)
		c.pool.change(h.provider, func(r *record) { r.slowDown(now) })
	}
}
