package pool

import (
	"math"
	"time"
)

const relearnAfter = time.Minute // so that one bad moment does not slow a host for good

// limits is how a host must be treated: first as we assume, then as it has shown.
type limits struct {
	connections int
	recipients  int // per transaction
	errors      int // per connection, after which it slows down or hangs up

	needsTLS     bool
	noEHLO       bool
	noPipelining bool // it is not offered
	lockstep     bool // it is offered, but does not work
	needsControl bool // its refusals are doubtful, so a batch must stop short of the error limit
	exim         bool // by its greeting
	// patient is for a host that delays its replies before the usual error limit, as
	// Sendmail does. Such a host rations connections too, so when paced we keep one.
	patient bool

	learned time.Time
}

var assumed = limits{
	connections: 5,
	recipients:  100, // RFC 5321 §4.5.3.1.8
	errors:      10,  // Postfix's smtpd_soft_error_limit
}

// perTransaction is four for Exim, as cPanel bans a host at its fifth failed recipient.
func (l *limits) perTransaction() int {
	if l.exim {
		return min(l.recipients, 4)
	}
	return l.recipients
}

// transactions is the most on one connection, each after the first with an RSET. Those
// count against Exim's smtp_accept_max_nonmail, and Postfix's smtpd_junk_command_limit.
func (l *limits) transactions() int {
	if l.exim {
		return 11
	}
	return 95
}

func (l *limits) errorLimit() int {
	if l.patient {
		return math.MaxInt
	}
	return l.errors
}

// refresh forgets the numbers that were learned long ago. How to talk to the host stays.
func (l *limits) refresh() {
	if time.Since(l.learned) > relearnAfter {
		l.connections, l.recipients, l.errors = assumed.connections, assumed.recipients, assumed.errors
		l.patient, l.learned = false, time.Now()
	}
}

// learn takes what a batch has shown, beyond what was known when it was sent.
func (l *limits) learn(known, shown *limits) {
	if shown.recipients < known.recipients {
		l.lower(&l.recipients, shown.recipients)
	}
	if shown.errors < known.errors {
		l.lower(&l.errors, shown.errors)
	}
	if shown.patient {
		l.patient, l.learned = true, time.Now()
	}
}

// lower brings one of l's numbers down to what the host has shown.
func (l *limits) lower(limit *int, shown int) {
	*limit, l.learned = max(1, min(*limit, shown)), time.Now()
}

// refusalRate is the recent share of a host's list recipients that it refused.
type refusalRate struct{ asked, refused float64 }

func (r *refusalRate) add(refused bool) {
	if r.asked++; refused {
		r.refused++
	}
	if r.asked >= 1000 {
		r.asked, r.refused = r.asked/2, r.refused/2
	}
}

// chance errs high by a standard deviation: it starts at certainty, and comes down with the evidence.
func (r *refusalRate) chance() float64 {
	return min(1, (r.refused+1+math.Sqrt(r.refused+1))/(r.asked+1))
}

// chanceBefore is the chance as it was before its latest refusals.
func (r *refusalRate) chanceBefore(refusals int) float64 {
	n := min(float64(refusals), r.refused)
	return (&refusalRate{r.asked - n, r.refused - n}).chance()
}

// shareBefore is the share that it had refused before its latest acceptances. It errs low.
func (r *refusalRate) shareBefore(acceptances int) float64 {
	return r.refused / (max(r.asked-float64(acceptances), r.refused) + 10)
}
