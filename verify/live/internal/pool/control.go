package pool

import (
	"cmp"
	"slices"
	"time"

	"github.com/mailknock/mailknock/internal/reply"
)

// control is a question whose right answer we know, asked to test the host.
type control uint8

const (
	noControl         control = iota
	randomControl             // a made-up address
	knownControl              // an address that the host has accepted
	postmasterControl         // the weakest: blocks often spare it, and many domains have none
)

// A list's own rows prove each other, so a control is due only after a run of like
// answers, or when no more rows are coming.
const (
	acceptancesPerControl = 20
	refusalsPerControl    = 5
	// maxHeldForPostmaster bounds the wait for a better control than the postmaster.
	maxHeldForPostmaster = 50
)

// askControls queues the controls that the host's held answers need now.
func (p *Pool) askControls(h *host) {
	h.release(func(job *Job) bool {
		return job.abandoned.Load() || (job.awaits == aControl && job.site.resting())
	}, func(job *Job) { p.finish(job, Unproved) })

	longest := acceptancesPerControl
	if !p.paced() { // refusals then set the speed, and each control is one more
		longest *= 2
	}
	for _, job := range slices.Backward(h.held) { // the latest has been through most
		s, due := job.site, !job.Bulk || job.site.resting()
		switch {
		case job.awaits == aControl:
		case job.awaits != anAcceptance:
			longRun := s.acceptRun >= 2*longest || (h.acceptRun >= longest && h.controls == 0)
			if due || longRun || job.suspect || job.awaits == theWording {
				p.askControl(s, randomControl, &job.Question)
			}
		case s.accepted != "":
			if due || s.heldRefusals >= refusalsPerControl || (h.refusalRun >= refusalsPerControl && h.controls == 0) {
				p.askControl(s, knownControl, &job.Question)
			}
		case h.acceptedBy != nil:
			if !job.Bulk || h.open == 0 || h.refusalRun >= refusalsPerControl {
				p.askControl(h.acceptedBy, knownControl, &job.Question)
			}
		case h.controls == 0 && (!job.Bulk || h.open == 0 || h.refusalRun >= h.controlledRun+suspectRefusals):
			h.controlledRun = h.refusalRun
			p.askControl(s, postmasterControl, &job.Question)
		}
	}
}

// askControl returns the site's control of that kind that is under way, or a new one.
func (p *Pool) askControl(s *site, kind control, occasion *Question) *Job {
	if job := s.controls[kind]; job != nil && !isClosed(job.done) {
		return job
	}
	job := &Job{Question: *occasion, site: s, control: kind, done: make(chan struct{})}
	job.Domain = s.domain
	switch kind {
	case randomControl:
		job.Recipient = cmp.Or(s.randomLocal, randomLocalPart()) + "@" + s.domain
	case knownControl:
		job.Recipient = s.accepted
	default:
		job.Recipient = postmaster + "@" + s.domain
	}
	s.controls[kind] = job
	s.host.controls++
	s.host.queue.add(job)
	p.touch(s.host)
	return job
}

// AskPostmaster returns a job whose Answer says whether the host knows the domain's users.
func (p *Pool) AskPostmaster(target Target, occasion *Question) *Job {
	p.mu.Lock()
	defer p.unlock()
	s := p.site(target, occasion.Domain)
	if job := s.controls[postmasterControl]; job != nil && isClosed(job.done) && job.Answer.informs() {
		return job
	}
	return p.askControl(s, postmasterControl, occasion)
}

// introduceRandom starts the made-up address's greylisting beside that of a row.
func (p *Pool) introduceRandom(row *Job) {
	s, answer := row.site, &row.Answer
	deferred := answer.Meaning == reply.Greylisted || answer.Meaning == reply.Later
	if deferred && !row.MadeUp && s.randomLocal == "" && !s.tested() {
		s.keepRandom(randomLocalPart(), answer)
		p.askControl(s, randomControl, &row.Question)
	}
}

// decideControl applies a control's answer. Only the opposite definite answer fails one.
func (p *Pool) decideControl(control *Job, follows after) {
	s, h, answer := control.site, control.site.host, &control.Answer
	h.controls--
	accepted := answer.Meaning == reply.Accepted && answer.Proof != Turned
	sitePaused := control.heardOn == nil && answer.RetryAfter > 0 && !answer.deniesMailbox()
	switch {
	case control.control == randomControl:
		p.weighRandom(control, follows)
	case control.control == postmasterControl:
		p.weighPostmaster(control, follows)
	case accepted:
		p.proveRefusals(control, follows)
	case sitePaused && h.acceptedBy == s && s.heldRefusals == 0:
		h.acceptedBy = nil // the other domains' refusals need a control of their own
	case answer.deniesMailbox() && control.Recipient == s.accepted && s.acceptedBefore != "":
		s.accepted, s.acceptedBefore = s.acceptedBefore, "" // that mailbox may have gone since
		h.suspectRun(anAcceptance)
	case answer.Proof == Turned, answer.deniesMailbox(), answer.Confirmed:
		p.deniesEverybody(control)
	default:
		p.leaveUnproved(control, func(job *Job) bool {
			return job.awaits == anAcceptance && (job.site == s || job.site.accepted == "") && follows.includes(job)
		})
	}
	p.finish(control, Unproved)
	if control.control != postmasterControl {
		s.controls[control.control] = nil
	}
}

func (p *Pool) weighRandom(control *Job, follows after) {
	s, h, answer := control.site, control.site.host, &control.Answer
	needsIt := func(job *Job) bool { return job.site == s && (job.awaits == aRefusal || job.awaits == theWording) }
	h.acceptRun, s.acceptRun = 0, 0
	switch {
	case answer.Proof == Turned:
		h.release(needsIt, func(job *Job) { p.finish(job, Turned) })
	case answer.deniesMailbox(), answer.Meaning == reply.SeemsMissing && answer.Failure == nil, answer.Confirmed:
		s.testedAt, s.strict, s.wording = time.Now(), true, answer.Wording
		if s.randomLocal == "" || !answer.cached() {
			p.proveAcceptances(control, follows)
		}
		s.retireRandom(answer)
		h.release(func(job *Job) bool { return job.site == s && job.awaits == theWording }, func(job *Job) {
			if job.Answer.Wording == s.wording && answer.Confirmed {
				p.finish(job, Proved)
			} else {
				p.finish(job, Unproved)
			}
		})
	case answer.Failure != nil, answer.Meaning != reply.Accepted && answer.Meaning != reply.Full:
		if answer.Reply.Temporary() && control.heardOn != nil {
			s.keepRandom(localPart(control.Recipient), answer)
		}
		p.leaveUnproved(control, func(job *Job) bool { return needsIt(job) && follows.includes(job) })
	case s.strict && s.tested():
		p.acceptsEverybody(s, needsIt)
	default:
		s.testedAt, s.strict, s.wording = time.Now(), false, reply.Wording{}
		if h.deniedAt > 0 && h.clock-h.deniedAt >= acceptancesPerControl {
			h.doubtAcceptances() // it may be a turn, met at a domain that is new to us
		}
		h.release(needsIt, func(job *Job) {
			if job.awaits == aRefusal {
				p.finish(job, CatchAll)
			} else {
				p.finish(job, Unproved)
			}
		})
	}
}

// weighPostmaster decides about the refusals of a host that has accepted nobody else.
// A few clear ones count whatever it says, since many real domains have no postmaster.
func (p *Pool) weighPostmaster(control *Job, follows after) {
	s, h, answer := control.site, control.site.host, &control.Answer
	accepted, hadOne := answer.Meaning == reply.Accepted, s.hasPostmaster
	s.hasPostmaster = hadOne || accepted
	waitsForIt := func(job *Job) bool { return job.awaits == anAcceptance && follows.includes(job) }
	lostIt := hadOne && answer.deniesMailbox()
	few := h.refusalRun < suspectRefusals && h.deniedAllAt == 0
	switch {
	case h.acceptedBy != nil: // there is a better control
	case h.acceptedAt > 0 && h.deniedAllAt > h.acceptedAt: // and it has failed one
		p.deniesEverybody(control)
	case s.acceptedElsewhere && !control.Bulk && h.refusalRun >= refusalsPerControl: // so long a run is due a better one
		h.release(waitsForIt, func(job *Job) { p.finish(job, Turned) })
	case accepted, few && !lostIt:
		soon := h.open > 0 && len(h.held) < maxHeldForPostmaster // a better control may be
		h.release(func(job *Job) bool { return waitsForIt(job) && (!job.Bulk || !soon) }, func(job *Job) {
			// A long list is asked again, in case it began in a turn that is over.
			job.suspect = job.heardAt < h.deniedAllAt || (job.suspect && h.open > 0)
			p.prove(job)
		})
	case answer.Proof == Turned, answer.deniesMailbox(), answer.Meaning.Doubtful():
		p.deniesEverybody(control)
	default:
		p.leaveUnproved(control, waitsForIt)
	}
}

func (p *Pool) leaveUnproved(control *Job, matches func(*Job) bool) {
	why := control.Answer.without(control.Recipient)
	control.site.host.release(matches, func(job *Job) {
		job.Answer.Control = &why
		p.finish(job, Unproved)
	})
}
