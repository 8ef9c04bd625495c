package pool

import (
	"sync/atomic"
	"time"
)

// Question is one RCPT TO.
type Question struct {
	Recipient    string
	Domain       string // the recipient's, in ASCII
	Caller, List string // whose it is
	Bulk         bool   // list work
	MadeUp       bool   // so it is its own test for a catch-all
	ReplyTimeout time.Duration
	Trace        func(string)
}

// Job is a question under way. Its Answer is set once Done is closed.
//
// It is waiting at its provider, dealt to its host, held for proof, or done. A
// control is dealt from the start, and never held.
type Job struct {
	Question
	Answer Answer

	site      *site
	control   control
	done      chan struct{}
	dealt     chan struct{} // closed when a single check first leaves its provider's queue
	abandoned atomic.Bool

	leased   bool // it has a slot of the pace, not yet used
	failures int  // connections that failed on it
	rechecks int  // times that it was asked again for want of proof

	// While it is held:
	awaits  awaited
	heardAt tick
	heardOn *connection // nil for an answer that is not the job's own
	suspect bool        // the host may have been lying just then
}

func newJob(question *Question) *Job {
	job := &Job{Question: *question, done: make(chan struct{})}
	if !job.Bulk {
		job.dealt = make(chan struct{})
	}
	return job
}

// Done is closed when the job has its Answer.
func (j *Job) Done() <-chan struct{} { return j.done }

// Abandon spares the host the question and its controls, if they have not been sent.
func (j *Job) Abandon() { j.abandoned.Store(true) }

// enqueue makes a job wait at its provider.
func (p *Pool) enqueue(job *Job) {
	h := job.site.host
	h.open++
	job.site.waiting++
	h.provider.queueFor(job).add(job)
	p.queued.Add(1)
	p.touch(h)
}

// markDealt counts a job that has left its provider's queue.
func (p *Pool) markDealt(job *Job) {
	s := job.site
	s.waiting--
	s.dealt++
	if job.Bulk {
		s.host.provider.dealt++
	} else if !isClosed(job.dealt) {
		close(job.dealt)
	}
	p.touch(s.host)
}

// undeal frees the slot of a job that is in no queue and no batch.
func (p *Pool) undeal(job *Job) {
	s, h := job.site, job.site.host
	p.touch(h)
	if job.control != noControl {
		return
	}
	h.open--
	s.dealt--
	p.queued.Add(-1)
	if job.Bulk {
		h.provider.dealt--
	}
	if job.leased {
		job.leased = false
		h.provider.unsaved.Probes--
	}
}

// answerUnasked ends a dealt job that got no reply of its own.
func (p *Pool) answerUnasked(job *Job, answer *Answer) {
	p.undeal(job)
	job.Answer, job.heardOn = *answer, nil
	p.decide(job, everything)
}

// finish hands a job back to its caller.
func (p *Pool) finish(job *Job, proof Proof) {
	s := job.site
	job.Answer.Proof = proof
	job.Answer.KnowsUsers = s.accepted != "" || s.hasPostmaster
	job.heardOn = nil
	asked := job.Answer.Obstacle == "" && job.Answer.RetryAfter == 0
	if job.control == noControl && asked && !job.abandoned.Load() {
		p.countRow(s.host.provider, proof == Proved)
	}
	close(job.done)
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
