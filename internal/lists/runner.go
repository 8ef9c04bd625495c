package lists

import (
	"context"
	"slices"
	"time"

	"github.com/mailknock/mailknock/verify"
)

const tickEvery = 100 * time.Millisecond

// runner asks about the entries of one chunk. All of it happens on one goroutine,
// except for the checks. An entry that waits has no goroutine.
type runner struct {
	engine   *Engine
	options  verify.Options
	chunk    *chunk
	progress *progress
	// whole is for a chunk that is a whole list, with no queue to come back from.
	// The runner then waits for all but held entries, and stops at a lasting fault.
	whole bool
	// tick is told the outcomes since its last call. An error ends the run.
	tick func([]outcome) error

	window      window
	sleeping    []sleeper
	outcomes    []outcome
	replies     chan *reply
	checks      int // under way
	lastAnswer  time.Time
	lastFailure error
}

type reply struct {
	slot   slot
	result verify.Result
	err    error
}

type sleeper struct {
	slot slot
	// inWindow keeps other entries from running into the same fault meanwhile.
	inWindow bool
}

// run asks about the entries that have no answer, but for those held by skip.
func (r *runner) run(ctx context.Context, skip verify.Obstacle) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ticks := time.NewTicker(tickEvery)
	defer ticks.Stop()
	r.replies, r.lastAnswer = make(chan *reply, 256), time.Now()
	r.fill(skip)

	for r.startChecks(ctx) {
		select {
		case reply := <-r.replies:
			if lasting := r.handle(ctx, reply); lasting && r.whole {
				stop()
			}
		case <-ticks.C:
			r.wake()
			if err == nil {
				err = r.tick(r.outcomes)
				r.outcomes = r.outcomes[:0]
			}
			if err != nil {
				stop()
			}
		}
	}
	return err
}

// fill queues the entries so that the big domains, which take longest, start first. Then
// come the smallest, so that as many as can be begin any greylisting early.
func (r *runner) fill(skip verify.Obstacle) {
	domains, now := map[string]*domainQueue{}, time.Now().UnixMilli()
	for i, e := range slices.Backward(r.chunk.Entries) {
		if e.Answer != 0 || (skip != "" && e.Held == skip) {
			continue
		}
		name := domainOf(e.Address)
		if domains[name] == nil {
			domains[name] = &domainQueue{}
		}
		if e.Held == "" && e.Due > now {
			r.sleeping = append(r.sleeping, sleeper{slot: slot{i, domains[name]}})
		} else {
			r.window.push(slot{i, domains[name]})
		}
	}
	slices.SortStableFunc(r.window.ready, func(a, b *domainQueue) int {
		if max(len(a.waiting), len(b.waiting)) < 2*modestShare {
			a, b = b, a
		}
		return len(a.waiting) - len(b.waiting)
	})
}

// startChecks fills the window, and reports whether there is anything to wait for.
func (r *runner) startChecks(ctx context.Context) (busy bool) {
	if ctx.Err() != nil {
		return r.checks > 0 // an answer that was paid for may be among them
	}
	for s, ok := r.window.start(); ok; s, ok = r.window.start() {
		r.checks++
		go r.check(ctx, &reply{slot: s}, r.chunk.Entries[s.entry].Address)
	}
	return r.window.running > 0 || (r.whole && len(r.sleeping) > 0)
}

func (r *runner) check(ctx context.Context, reply *reply, text string) {
	reply.result, reply.err = r.engine.Verifier.Check(ctx, text, r.options)
	r.replies <- reply
}

// handle applies the policy to a reply, and reports a lasting fault: one that
// holds the entry while no other gets an answer.
func (r *runner) handle(ctx context.Context, reply *reply) (lasting bool) {
	r.checks--
	if ctx.Err() != nil && (reply.err != nil || reply.result.Verdict == verify.Unknown) {
		return false // cut short
	}
	e := &r.chunk.Entries[reply.slot.entry]
	if reply.err != nil {
		r.lastFailure = reply.err
		reply.result = r.engine.Verifier.Unanswered(e.Address, verify.BackendUnavailable)
	}
	o, p := outcome{entry: reply.slot.entry}, policy{r.engine, r.progress, e.retry}
	if p.judge(&reply.result, reply.err) {
		o.answer, r.lastAnswer = &reply.result, time.Now()
	} else {
		o.retry = p.retry
	}
	faulted := o.retry.Holds > e.Holds
	r.chunk.apply(o, r.progress)
	r.outcomes = append(r.outcomes, o)

	sleeps := o.answer == nil && o.retry.Held == ""
	if sleeps {
		r.sleeping = append(r.sleeping, sleeper{reply.slot, faulted})
	}
	if !sleeps || !faulted {
		r.window.release(reply.slot)
	}
	return faulted && !sleeps && time.Since(r.lastAnswer) > r.engine.outageWait()/2
}

func (r *runner) wake() {
	now := time.Now().UnixMilli()
	r.sleeping = slices.DeleteFunc(r.sleeping, func(s sleeper) bool {
		if r.chunk.Entries[s.slot.entry].Due > now {
			return false
		}
		if s.inWindow {
			r.window.release(s.slot)
		}
		r.window.push(s.slot)
		return true
	})
}
