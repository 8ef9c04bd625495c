package pool

import (
	"math"
	"time"

	"github.com/mailknock/mailknock/internal/reply"
)

// Servers change their answers when they tire of us, for good or for a while: some
// deny everybody, and gateways accept everybody. So an answer is held until the
// host gives the opposite one: a refusal until it accepts someone, and an acceptance
// until it says "no such user" at a domain where it has refused a made-up address.

const (
	// A single check trusts a refusal that is this recent.
	freshRecipients, freshTime = 20, 10 * time.Minute
	// testTTL is how long the answer to a made-up address describes a site.
	testTTL = time.Hour

	// A run of like answers may have been a turn that is over, so it is asked again.
	suspectRefusals = 10
	suspectChance   = 0.0005 // of a run so long, from an honest host
	maxRechecks     = 2
)

type hostEvidence struct {
	clock tick
	held  []*Job

	acceptedBy            *site // where it last accepted an ordinary recipient
	acceptedAt, deniedAt  tick
	acceptRun, refusalRun int // of rows
	// When it was last caught at each.
	deniedAllAt, acceptedAllAt tick
	// recoveredAt is its first opposite answer since. Other connections' replies may still be from the turn.
	recoveredAt tick

	controls      int // under way
	controlledRun int // refusalRun at the last one
}

type siteEvidence struct {
	accepted       string // the latest ordinary recipient
	acceptedBefore string // and the one before
	proved         string // the latest that was Proved
	acceptedAt     tick
	hasPostmaster  bool
	// acceptedElsewhere is for a recipient that another process had accepted. No address
	// is shared, so it cannot be our control.
	acceptedElsewhere bool

	testedAt    time.Time // with a made-up address
	strict      bool      // which it refused,
	wording     reply.Wording
	deniedAt    tick // and last said "no such user"
	deniedTime  time.Time
	retested    bool   // after it refused someone though it had accepted that
	randomLocal string // kept if the site defers it, as greylisting lets only a returning address through
	greylists   bool   // so that a new one would be deferred again

	acceptRun                     int // since then
	heldAcceptances, heldRefusals int
	controls                      [postmasterControl + 1]*Job // the latest of each kind
}

func (s *site) tested() bool { return time.Since(s.testedAt) < testTTL }

// decide takes a job that has its answer, as evidence about the held ones and then in itself.
func (p *Pool) decide(job *Job, follows after) {
	h, answer := job.site.host, &job.Answer
	h.clock++
	job.heardAt, job.suspect = h.clock, false
	switch {
	case job.control != noControl:
		p.decideControl(job, follows)
	case job.heardOn == nil: // a failure, or a pause's answer
		p.finish(job, answer.Proof)
	case answer.Meaning == reply.Accepted:
		p.proveRefusals(job, follows)
		p.holdAcceptance(job, follows)
	case answer.deniesMailbox():
		p.proveAcceptances(job, follows)
		p.holdRefusal(job, follows)
	case answer.Confirmed && job.site.tested() && job.site.wording != (reply.Wording{}):
		p.compareWording(job, follows)
	case answer.Confirmed:
		h.hold(job, theWording)
	case answer.Meaning.Doubtful() && job.Bulk && job.site.accepted == "":
		h.hold(job, aControl)
	default:
		p.introduceRandom(job)
		p.finish(job, Unproved)
	}
}

func (p *Pool) holdAcceptance(job *Job, follows after) {
	s, h := job.site, job.site.host
	if (s.tested() && !s.strict) || (job.MadeUp && !s.tested()) {
		p.finish(job, CatchAll)
		return
	}
	lastDenial := h.deniedAt
	if s.strict {
		lastDenial = s.deniedAt
	}
	job.suspect = (h.acceptedAllAt > 0 && lastDenial < h.acceptedAllAt) || !follows.since(h.recoveredAt)
	fresh := s.tested() && h.clock-s.deniedAt <= freshRecipients && time.Since(s.deniedTime) < freshTime
	if !job.Bulk && fresh && !job.suspect {
		p.finish(job, Proved)
		return
	}
	h.hold(job, aRefusal)
	h.acceptRun++
	s.acceptRun++
	job.heardOn.acceptRun++ // which another connection's older refusal does not break
	run := max(h.acceptRun, job.heardOn.acceptRun)
	if math.Pow(1-h.refusals.shareBefore(run), float64(run)) < suspectChance {
		h.suspectRun(aRefusal)
	}
}

// proveAcceptances takes a refusal of a recipient.
func (p *Pool) proveAcceptances(refusal *Job, follows after) {
	s, h := refusal.site, refusal.site.host
	switchedOff := refusal.Answer.Meaning == reply.Disabled || refusal.Answer.Meaning == reply.SeemsDisabled
	if refusal.control == noControl && (refusal.rechecks > 0 || refusal.Answer.cached() || switchedOff) {
		return
	}
	if !follows.since(h.acceptedAllAt) {
		return // it may be from before the turn
	}
	if h.deniedAt < h.acceptedAllAt {
		h.recoveredAt = h.clock
	}
	h.acceptRun, refusal.heardOn.acceptRun, h.deniedAt = 0, 0, h.clock
	if !s.tested() {
		return
	}
	if !s.strict {
		s.doubtCatchAll()
		return
	}
	s.deniedAt, s.deniedTime, s.acceptRun = h.clock, time.Now(), 0
	if s.heldAcceptances > 0 {
		h.release(func(job *Job) bool { return job.site == s && job.awaits == aRefusal && follows.includes(job) }, p.prove)
	}
}

func (p *Pool) holdRefusal(job *Job, follows after) {
	s, h := job.site, job.site.host
	lastAcceptance := h.acceptedAt
	if s.accepted != "" {
		lastAcceptance = s.acceptedAt
	}
	job.suspect = lastAcceptance < h.deniedAllAt || !follows.since(h.recoveredAt)
	h.hold(job, anAcceptance)
	h.refusalRun++
	job.heardOn.refusalRun++
	run := max(h.refusalRun, job.heardOn.refusalRun)
	if run >= suspectRefusals || math.Pow(h.refusals.chanceBefore(run), float64(run)) < suspectChance {
		h.suspectRun(anAcceptance)
	}
}

// proveRefusals takes an acceptance. One at another domain will do only for a site
// that has had none. The postmaster's is left to decideControl.
func (p *Pool) proveRefusals(acceptance *Job, follows after) {
	s, h := acceptance.site, acceptance.site.host
	if isPostmaster(acceptance.Recipient) {
		s.hasPostmaster = true
		return
	}
	if !follows.since(h.deniedAllAt) {
		return // it may be from before the turn
	}
	if acceptance.Recipient != s.accepted {
		s.acceptedBefore = s.accepted
	}
	if h.acceptedAt < h.deniedAllAt {
		h.recoveredAt = h.clock
	}
	s.accepted, s.acceptedAt, acceptance.heardOn.refusalRun = acceptance.Recipient, h.clock, 0
	h.acceptedBy, h.acceptedAt, h.refusalRun, h.controlledRun = s, h.clock, 0, 0
	h.release(func(job *Job) bool {
		if job.awaits == aControl && job.site == s {
			job.suspect = true
			return true
		}
		return job.awaits == anAcceptance && (job.site == s || job.site.accepted == "") && follows.includes(job)
	}, p.prove)
}

// compareWording takes a confirmed refusal that gives no cause. If the site refuses
// a made-up address in the same words, those are its words for "no such user".
func (p *Pool) compareWording(job *Job, follows after) {
	if job.Answer.Wording != job.site.wording {
		p.finish(job, Unproved)
		return
	}
	p.proveAcceptances(job, follows)
	p.finish(job, Proved)
}
