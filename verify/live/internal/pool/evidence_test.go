package pool

import (
	"testing"
	"time"

	"github.com/mailknock/mailknock/internal/reply"
	"github.com/mailknock/mailknock/internal/smtp"
)

// script plays replies to a host in an order that real connections give only by chance.
type script struct {
	pool *Pool
	site *site
}

func newScript() script {
	p := New(Config{})
	p.mu.Lock() // for good, or the pool would itself ask the controls that the script answers
	return script{p, p.site(Target{Name: "mx.harbor.com"}, "harbor.com")}
}

func (s script) now() tick { return s.site.host.clock }

// row hears a reply to a list row that was sent, in a batch of its own, at that tick.
func (s script) row(sent tick, meaning reply.Meaning) *Job {
	job := newJob(&Question{Recipient: randomLocalPart() + "@harbor.com", Domain: "harbor.com", Bulk: true})
	job.site = s.site
	s.site.host.refusals.add(meaning != reply.Accepted)
	return s.hear(job, sent, meaning)
}

func (s script) control(kind control, meaning reply.Meaning) {
	s.hear(s.pool.askControl(s.site, kind, &Question{Bulk: true}), s.now(), meaning)
}

func (s script) hear(job *Job, sent tick, meaning reply.Meaning) *Job {
	job.Answer.Meaning, job.heardOn = meaning, new(connection)
	s.pool.decide(job, after{sent, s.now()})
	return job
}

func TestRepliesFromATurnMayArriveAfterItsEnd(t *testing.T) {
	for name, c := range map[string]struct {
		lie, truth reply.Meaning
		caughtBy   control
	}{
		"accepts": {reply.Accepted, reply.NoMailbox, randomControl},
		"denies":  {reply.NoMailbox, reply.Accepted, knownControl},
	} {
		caught := func() (s script, before tick) {
			s = newScript()
			s.row(s.now(), reply.Accepted)
			s.control(randomControl, reply.NoMailbox)
			before = s.now()
			s.control(c.caughtBy, c.lie)
			return s, before
		}
		wantAskedAgain := func(t *testing.T, s script, lie *Job) {
			s.row(s.now(), c.truth)
			if lie.Answer.Proof == Proved || lie.rechecks != 1 {
				t.Errorf("the lie has proof %d and %d rechecks", lie.Answer.Proof, lie.rechecks)
			}
		}
		t.Run(name+", and a lie comes late", func(t *testing.T) {
			s, _ := caught()
			during := s.now()
			s.row(s.now(), c.truth)
			wantAskedAgain(t, s, s.row(during, c.lie))
		})
		t.Run(name+", and an earlier truth comes late", func(t *testing.T) {
			s, before := caught()
			s.row(before, c.truth)
			wantAskedAgain(t, s, s.row(s.now(), c.lie))
		})
	}
}

func TestACatchAllThatRefusesSomeoneIsTestedOnceMore(t *testing.T) {
	s := newScript()
	s.control(randomControl, reply.Accepted)
	s.row(s.now(), reply.NoMailbox)
	if job := s.row(s.now(), reply.Accepted); isClosed(job.done) {
		t.Fatalf("it was believed at once, with proof %d", job.Answer.Proof)
	}
	s.control(randomControl, reply.Accepted)
	s.row(s.now(), reply.NoMailbox)
	if job := s.row(s.now(), reply.Accepted); job.Answer.Proof != CatchAll {
		t.Errorf("after the second test, the proof is %d", job.Answer.Proof)
	}
}

func TestARunOfRefusalsIsJudgedByTheHostsRecord(t *testing.T) {
	for deadEvery, wantRechecks := range map[int]int{20: 1, 2: 0} {
		s := newScript()
		for i := range 200 {
			meaning := reply.Accepted
			if i%deadEvery == 0 {
				meaning = reply.NoMailbox
			}
			s.row(s.now(), meaning)
		}
		first := s.row(s.now(), reply.NoMailbox)
		for range 3 {
			s.row(s.now(), reply.NoMailbox)
		}
		s.row(s.now(), reply.Accepted)
		if first.rechecks != wantRechecks {
			t.Errorf("with one in %d dead, four in a row got %d rechecks", deadEvery, first.rechecks)
		}
	}
}

func TestAConnectionIsLeftAfterAVerySlowRefusal(t *testing.T) {
	for _, c := range []struct {
		code   int
		waited time.Duration
		leaves bool
	}{{550, 8 * time.Second, true}, {550, 3 * time.Second, false}, {250, 8 * time.Second, false}} {
		b := &batch{jobs: []*Job{{}}, known: assumed, shown: assumed}
		(&connection{pool: New(Config{})}).addResponse(b, smtp.Response{Reply: smtp.Reply{Code: c.code}, Waited: c.waited})
		if b.overrun != c.leaves {
			t.Errorf("%+v: got %t", c, b.overrun)
		}
	}
}
