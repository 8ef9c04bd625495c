package pool

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	suspiciousFailures = 5 // providers that took no connection, while none ever has
	quietFor           = 500 * time.Millisecond
	// maxDoubt is time for a check that began with the suspicion to get
	// through DNS and connect.
	maxDoubt = 2 * ConnectTimeout
)

// Port tells whether outbound port 25 is closed on this host. Dead hosts fail
// faster than live ones answer, so failures only raise a suspicion. It stands
// once every check under way, and a try at the landmarks, has had its chance. The
// first connection to succeed ends it for good.
type Port struct {
	open   atomic.Bool  // some host has taken a connection
	closed atomic.Bool  // the suspicion stands
	trying atomic.Int64 // checks that may yet connect

	mu        sync.Mutex
	providers map[string]bool // that failed
	decided   chan struct{}   // nil until there is a suspicion
}

// Trying counts a check as under way until done is called.
func (p *Port) Trying() (done func()) {
	p.trying.Add(1)
	return func() { p.trying.Add(-1) }
}

// Open reports whether any host has ever taken a connection.
func (p *Port) Open() bool { return p.open.Load() }

// Closed reports whether the port is known to be closed.
func (p *Port) Closed() bool { return p.closed.Load() && !p.Open() }

// AwaitClosed is Closed, once any suspicion is decided. It is for a check that
// reached no host and is no longer Trying.
func (p *Port) AwaitClosed(ctx context.Context) bool {
	p.mu.Lock()
	decided := p.decided
	p.mu.Unlock()
	if decided != nil && !p.Open() {
		select {
		case <-decided:
		case <-ctx.Done():
		}
	}
	return p.Closed()
}

func (p *Port) failed(life context.Context, provider string, tryLandmarks func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.Open() || p.decided != nil {
		return
	}
	if p.providers == nil {
		p.providers = map[string]bool{}
	}
	if p.providers[provider] = true; len(p.providers) >= suspiciousFailures {
		p.decided = make(chan struct{})
		done := p.Trying()
		go func() {
			defer done()
			tryLandmarks()
		}()
		go p.decide(life)
	}
}

func (p *Port) decide(life context.Context) {
	defer close(p.decided)
	began, lastTrying := time.Now(), time.Now()
	for !p.Open() && life.Err() == nil {
		if p.trying.Load() > 0 {
			lastTrying = time.Now()
		}
		if time.Since(lastTrying) >= quietFor || time.Since(began) >= maxDoubt {
			p.closed.Store(true)
			return
		}
		time.Sleep(quietFor / 10)
	}
}

// tryLandmarks tells a closed port from a list that has only dead hosts left, as a second run may.
func (p *Pool) tryLandmarks() {
	ctx, cancel := context.WithTimeout(p.life, ConnectTimeout)
	defer cancel()
	var greetings sync.WaitGroup
	for _, addr := range p.config.Landmarks(ctx) {
		greetings.Go(func() {
			if p.greets(ctx, addr) {
				p.Port.open.Store(true)
			}
		})
	}
	greetings.Wait()
}
