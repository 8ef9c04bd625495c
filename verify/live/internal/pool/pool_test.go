package pool

import (
	"fmt"
	"log/slog"
	"math"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/mailknock/mailknock/internal/mailworld"
	"github.com/mailknock/mailknock/internal/reply"
	"github.com/mailknock/mailknock/internal/smtp"
)

// Package live tests the pool as a whole, through its verdicts.

func TestForecast(t *testing.T) {
	f := newForecast(3)
	for _, chance := range []float64{0.5, 1, 0.5} {
		f.add(chance)
	}
	for n, want := range []float64{1, 1, 0.75, 0.25} {
		if got := f.atLeast(n); math.Abs(got-want) > 1e-9 {
			t.Errorf("at least %d refusals: %v, want %v", n, got, want)
		}
	}
}

func TestHostsTakeTurnsWithFewSockets(t *testing.T) {
	spec := new(mailworld.Spec)
	for i := range 12 {
		spec.Domains = append(spec.Domains, &mailworld.Domain{Name: fmt.Sprintf("d%d.com", i), Servers: []*mailworld.Server{{IP: fmt.Sprint("127.70.0.", i)}}})
	}
	dialer, _ := smtp.NewDialer(spec.Start(t).Proxy, mailworld.AllowNets())
	p := New(Config{Dialer: dialer, Helo: mailworld.HeloName, From: mailworld.Sender, Log: slog.New(slog.DiscardHandler)})
	p.sockets = newSockets(3, 1)
	var jobs []*Job
	for i, d := range spec.Domains {
		question := &Question{Recipient: "ann@" + d.Name, Domain: d.Name, Bulk: i < 10, ReplyTimeout: time.Minute}
		jobs = append(jobs, p.Submit(Target{d.Name, netip.MustParseAddr(d.Servers[0].IP)}, question))
	}
	for _, job := range jobs {
		<-job.Done()
		if job.Answer.Meaning != reply.NoMailbox || p.Stats().OpenConnections > 4 {
			t.Errorf("%+v, with %+v", job.Answer, p.Stats())
		}
	}
	p.Close()
	if len(p.sockets.shared)+len(p.sockets.spare) > 0 {
		t.Error("a socket was not given back")
	}
}

func TestCallersTakeTurnsAndThenTheirLists(t *testing.T) {
	var q fairQueue
	at := &site{host: new(host)}
	for whose := range strings.FieldsSeq("a1 a1 a1 a2 a2 b1 b1") {
		q.add(&Job{Question: Question{Caller: whose[:1], List: whose}, site: at})
	}
	var order []string
	for q.size > 0 {
		job := q.next(func(*Job) bool { return true })
		q.remove(job)
		order = append(order, job.List)
	}
	if got := strings.Join(order, " "); got != "a1 b1 a2 b1 a1 a2 a1" {
		t.Error(got)
	}
}

// Each job of a slow site takes a connection of its own.
func TestASlowSiteIsDealtThreeJobsAtMost(t *testing.T) {
	for others, want := range []int{3, 2, 1, 1, 1} {
		s := newScript()
		s.site.slow, s.site.answered = true, true
		v := s.site.host.provider
		v.dealt, v.syncedAt = others, time.Now().Add(time.Hour)
		for range 10 {
			job := newJob(&Question{Domain: s.site.domain, Bulk: true})
			job.site = s.site
			s.pool.enqueue(job)
		}
		s.pool.deal(v)
		if s.site.dealt != want {
			t.Errorf("beside %d jobs of other sites: %d dealt, want %d", others, s.site.dealt, want)
		}
	}
}

var noon = time.Date(2027, 1, 2, 12, 30, 0, 0, time.UTC)

func TestThePaceHalvesAndRecovers(t *testing.T) {
	var r record
	for _, second := range []time.Duration{0, 0, 2, 4, 6} {
		r.slowDown(noon.Add(second * time.Second))
	}
	for after, want := range map[time.Duration]int{7 * time.Second: 3, 40 * time.Second: 2, time.Hour: 0} {
		if got := r.halvings(noon.Add(after)); got != want {
			t.Errorf("after %v: %d halvings, want %d", after, got, want)
		}
	}
}

func TestProbesCountForADay(t *testing.T) {
	var r record
	r.count(usage{Probes: 70}, 0, noon)
	r.count(usage{Probes: 30}, 0, noon.Add(5*time.Hour))
	later := noon.Add(6 * time.Hour)
	if got := r.untilBelow(100, later); got != 18*time.Hour+30*time.Minute {
		t.Errorf("below the limit in %v", got)
	}
	if got := r.usage(noon.Add(25 * time.Hour)).Probes; got != 30 {
		t.Errorf("%d probes a day later", got)
	}
}

func TestARenewedBlockIsTwiceAsLong(t *testing.T) {
	var r record
	now := noon
	for _, want := range []time.Duration{2 * time.Hour, 4 * time.Hour} {
		for i := range streakToPause {
			r.noteRefusal(Pause{Domain: fmt.Sprint(i), Blocked: true}, now)
		}
		r = decodeRecord(r.encode())
		answer := r.pauseAnswer("another.com", "", now)
		if answer == nil || answer.RetryAfter != want {
			t.Fatalf("%+v, want a pause of %v", answer, want)
		}
		now = now.Add(want)
	}
}
