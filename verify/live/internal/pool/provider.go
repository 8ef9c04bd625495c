package pool

import (
	"context"
	"math"
	"time"

	"github.com/mailknock/mailknock/internal/reply"
	"github.com/mailknock/mailknock/verify"
)

// When paced, a provider gets five connections, as KumoMTA's senders give Google
// and Microsoft. The last is kept for single checks.
const providerSockets, spareProviderSockets = 4, 1

// provider is whoever runs some mail hosts, and would block us on all of them.
// It owns the pace, the daily limit and the pauses.
type provider struct {
	name           string
	singles, lists fairQueue
	dealt          int      // list jobs
	sockets        *sockets // nil if unpaced

	// Its lease of the shared pace.
	tokens    int
	nextToken time.Time
	timer     *time.Timer

	record       record
	syncedAt     time.Time
	unsaved      usage           // since then
	changes      []func(*record) // likewise, and already made to record
	missedProbes int             // that the Store could not be told of
	inSync       bool            // it is waiting for one, or in one
}

func (p *Pool) newProvider(name string) *provider {
	v := &provider{name: name}
	if p.paced() {
		v.sockets = newSockets(providerSockets, spareProviderSockets)
	}
	return v
}

func (v *provider) inUse() bool { return v.singles.size+v.lists.size+v.dealt > 0 || v.inSync }

func (v *provider) queueFor(job *Job) *fairQueue {
	if job.Bulk {
		return &v.lists
	}
	return &v.singles
}

// nextToDeal is the job whose turn it is, or nil. A site that may be slow, or is in
// others' way, gets one job at a time, so that it cannot take all the slots.
func (p *Pool) nextToDeal(v *provider) *Job {
	if job := v.singles.next(func(*Job) bool { return true }); job != nil {
		return job
	}
	return v.lists.next(func(job *Job) bool {
		s := job.site
		oneAtATime := s.inTheWay(v.dealt+1) || (p.paced() && !s.answered)
		return s.dealt == 0 || !oneAtATime || p.life.Err() != nil
	})
}

// deal hands jobs to their hosts until the provider has to wait.
func (p *Pool) deal(v *provider) {
	for job := p.nextToDeal(v); job != nil; job = p.nextToDeal(v) {
		if time.Since(v.syncedAt) > maxRecordAge && p.life.Err() == nil {
			p.syncNow(v)
			return
		}
		answer := p.skippedAnswer(job)
		if answer == nil && p.paced() && !p.takeToken(v, job) {
			return
		}
		job.site.midTurn = v.queueFor(job).remove(job)
		p.markDealt(job)
		if answer != nil {
			p.answerUnasked(job, answer)
			continue
		}
		job.site.adopt(&v.record)
		job.site.host.queue.add(job)
	}
	if v.singles.size+v.lists.size == 0 && v.tokens > 0 {
		v.unsaved.Probes -= v.tokens
		v.tokens = 0
		p.syncLater(v)
	}
}

// skippedAnswer is what a waiting job gets with no probe, or nil.
func (p *Pool) skippedAnswer(job *Job) *Answer {
	if answer := p.standingAnswer(job); answer != nil {
		if answer.Meaning == reply.Throttled {
			answer.Obstacle = verify.Paused
		}
		return answer
	}
	v, now := job.site.host.provider, time.Now()
	if limit := p.dailyLimit(job.Bulk); v.tokens == 0 && v.record.usage(now).Probes >= limit {
		return &Answer{Obstacle: verify.OverDailyLimit, RetryAfter: v.record.untilBelow(limit, now)}
	}
	return nil
}

// dailyLimit keeps a tenth from lists, for single checks, and leaves those room for a control.
func (p *Pool) dailyLimit(bulk bool) int {
	limit := p.config.DailyLimit
	switch {
	case !p.paced() || limit <= 0:
		return math.MaxInt
	case bulk:
		return max(limit*9/10, 1)
	}
	return max(limit-1, 1)
}

// takeToken reports whether the pace lets the job go now. If not, deal is called when it may.
func (p *Pool) takeToken(v *provider, job *Job) bool {
	switch wait := time.Until(v.nextToken); {
	case job.Bulk && v.dealt > p.perSecond():
		// Rows must not pile up behind a slow greeting and go out in a burst.
		return false
	case v.tokens == 0:
		p.syncNow(v)
		return false
	case wait <= 0:
		v.tokens--
		v.nextToken = v.nextToken.Add(p.interval(&v.record))
		job.leased = true
		return true
	case v.timer == nil:
		v.timer = time.AfterFunc(wait, func() {
			p.mu.Lock()
			defer p.unlock()
			v.timer = nil
			p.deal(v)
		})
	}
	return false
}

func (p *Pool) perSecond() int { return int(math.Ceil(min(p.config.Rate, 1e6))) }

// interval is the time from one recipient to the next.
func (p *Pool) interval(r *record) time.Duration {
	if !p.paced() {
		return 0
	}
	return time.Duration(float64(time.Second)/p.config.Rate) << r.halvings(time.Now())
}

// AwaitTurn waits until a single check has left its provider's queue. If that will
// not be in time for a dialogue, it abandons the job and returns the answer to give.
func (p *Pool) AwaitTurn(ctx context.Context, job *Job) (*Answer, error) {
	var tooLate <-chan time.Time
	if deadline, ok := ctx.Deadline(); ok && p.paced() {
		left := time.Until(deadline) * 2 / 3
		if wait := p.queueTime(job); wait > left {
			left = 0
		}
		tooLate = time.After(left)
	}
	select {
	case <-job.dealt:
		return nil, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-tooLate:
	}
	if isClosed(job.dealt) {
		return nil, nil
	}
	job.Abandon()
	return &Answer{Obstacle: verify.OverPace, RetryAfter: p.queueTime(job)}, nil
}

// queueTime is how long the single checks of a job's caller will take to be dealt, at least.
func (p *Pool) queueTime(job *Job) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	v := job.site.host.provider
	return time.Duration(max(v.singles.of(job.Caller)-1, 0))*p.interval(&v.record) + max(time.Until(v.record.NextSlot), 0)
}
