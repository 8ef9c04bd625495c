package lists

import (
	"cmp"
	"errors"
	"time"

	"github.com/mailknock/mailknock/verify"
)

const (
	greylistRetries = 2
	failureRetries  = 2  // for an address that the backends fail on while they answer others
	idlePauses      = 3  // that an address sits out in a row while its list decides nothing
	namedWaitFactor = 12 // times GreylistWait is the longest wait that a server may ask for

	usualOutageWait = 15 * time.Second
	briefHolds      = 4 // whose doubling waits add up to the outage wait
	longestHold     = time.Hour
)

// The obstacles that only a list meets. Their names are stored.
const (
	outage        verify.Obstacle = "outage"     // of the backends or the database
	overListLimit verify.Obstacle = "paid_limit" // the list's own paid calls are used up
	mixed         verify.Obstacle = "mixed"      // the mock has taken a real backend's place, or the reverse
)

// retry says why an entry waits, until when, and what it has been through.
type retry struct {
	Due int64 `json:"due,omitempty"` // in Unix milliseconds
	// Held is an obstacle that has outlasted the outage wait, or is sure to.
	Held       verify.Obstacle `json:"held,omitempty"`
	Greylisted bool            `json:"greylisted,omitempty"`

	Greylistings uint8 `json:"greylistings,omitempty"`
	Failures     uint8 `json:"failures,omitempty"`
	Holds        uint8 `json:"holds,omitempty"`
	Pauses       uint8 `json:"pauses,omitempty"`
	Decided      int32 `json:"decided,omitempty"` // rows of the list, at the last pause
}

// policy judges one reply about one entry.
type policy struct {
	engine   *Engine
	progress *progress
	retry    retry
}

// judge reports whether the reply is the entry's answer. If not, it sets p.retry.
func (p *policy) judge(result *verify.Result, err error) (final bool) {
	p.retry.Held, p.retry.Greylisted = "", false
	if err != nil {
		return p.judgeFailure(err)
	}
	named := time.Duration(result.RetryAfterS) * time.Second
	switch result.Obstacle {
	case "":
	case verify.Paused, verify.OverPace:
		if p.sitOutPause(named) {
			return false
		}
	case verify.OverPaidLimit, verify.OverDailyLimit:
		p.holdFor(result.Obstacle, named)
		return false
	default:
		p.backOff(result.Obstacle, false)
		return false
	}

	simulated, genuine := p.progress.answers()
	if (result.Source == verify.SourceMock && genuine > 0) || (isGenuine(result.Source) && simulated > 0) {
		p.backOff(mixed, true)
		return false
	}
	wait := p.engine.GreylistWait
	if result.Code != verify.TryLater || wait == 0 || p.retry.Greylistings == greylistRetries {
		return true
	}
	if named <= namedWaitFactor*wait {
		wait = max(wait, named)
	}
	p.retry.Greylistings++
	p.retry.Greylisted = true
	p.wait(wait)
	return false
}

func (p *policy) judgeFailure(err error) (final bool) {
	_, forgetful := errors.AsType[*verify.MemoryError](err)
	simulated, genuine := p.progress.answers()
	switch {
	case errors.Is(err, verify.ErrBackendDown), forgetful:
		p.backOff(outage, errors.Is(err, verify.ErrBadKey) || errors.Is(err, verify.ErrNoCredit))
	case p.retry.Failures < failureRetries:
		p.retry.Failures++
		p.wait(time.Duration(p.retry.Failures) * p.engine.firstHold() / 2)
	case simulated+genuine == 0: // a list too short to trip a breaker
		p.backOff(outage, true)
	default:
		return true
	}
	return false
}

// sitOutPause costs no try. It reports false once the pauses never seem to end, and so must cost one.
func (p *policy) sitOutPause(pause time.Duration) bool {
	summary := &p.progress.Summary
	if decided := int32(summary.Total - summary.Unknown); decided != p.retry.Decided {
		p.retry.Decided, p.retry.Pauses = decided, 0
	}
	if p.engine.GreylistWait == 0 || p.retry.Pauses == idlePauses {
		return false
	}
	p.retry.Pauses++
	p.retry.Greylisted = true
	p.wait(min(cmp.Or(pause, p.engine.GreylistWait), namedWaitFactor*p.engine.GreylistWait))
	return true
}

// holdFor waits for a limit to end. A list's own paid limit names no wait, and ends only when it is raised.
func (p *policy) holdFor(limit verify.Obstacle, wait time.Duration) {
	if limit == verify.OverPaidLimit && wait == 0 {
		limit, wait = overListLimit, 365*day
	}
	p.retry.Held = limit
	p.wait(cmp.Or(wait, longestHold))
}

// backOff waits out a fault at doubling intervals. The entry is held once the
// outage wait is over, or at once if the fault is sure to last.
func (p *policy) backOff(fault verify.Obstacle, lasting bool) {
	if lasting || p.progress.Held[fault] > 0 {
		p.retry.Holds = max(p.retry.Holds, briefHolds)
	}
	if p.retry.Holds >= briefHolds {
		p.retry.Held = fault
	}
	p.wait(min(p.engine.firstHold()<<p.retry.Holds, longestHold))
	p.retry.Holds = min(p.retry.Holds+1, 20)
}

func (p *policy) wait(d time.Duration) { p.retry.Due = time.Now().Add(d).UnixMilli() }

func (e *Engine) outageWait() time.Duration { return cmp.Or(e.OutageWait, usualOutageWait) }
func (e *Engine) firstHold() time.Duration  { return e.outageWait() / (1<<briefHolds - 1) }

func isGenuine(source string) bool {
	return source != verify.SourceMock && source != verify.SourceLocal && source != verify.SourceHistory
}
