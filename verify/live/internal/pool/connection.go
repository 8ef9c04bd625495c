package pool

import (
	"context"
	"errors"
	"net/netip"
	"strings"
	"time"

	"github.com/mailknock/mailknock/internal/smtp"
)

const (
	// ConnectTimeout is the most that connecting may take.
	ConnectTimeout = 5 * time.Second
	idleTimeout    = 2 * time.Second // bridges the waves in which a list arrives
	// patientIdleTimeout is for a host that rations connections.
	patientIdleTimeout = 30 * time.Second
)

// connection is one SMTP session, and the goroutine that serves a host's jobs with it.
type connection struct {
	pool   *Pool
	host   *host
	urgent bool // opened for a single check

	socket, providerSocket socket
	options                smtp.Options
	client                 *smtp.Client
	unavailable, stuck     bool

	batches    int
	errors     int  // refusals that the server has counted
	slow       int  // slow replies in a row
	acceptRun  int  // rows accepted in a row
	refusalRun int  // or refused
	answered   bool // some job has had its answer here
	informed   bool // some answer was about its recipient
	unanswered *Job // the job whose reply did not come
}

func (c *connection) run() {
	failure := c.serve()
	c.pool.mu.Lock()
	defer c.pool.unlock()
	c.setAvailable(true)
	c.host.connections--
	if failure != nil && c.pool.life.Err() == nil {
		c.failed(failure)
	}
	c.pool.touch(c.host)
}

func (c *connection) serve() *smtp.Error {
	defer c.providerSocket.release()
	defer c.socket.release()
	if !c.awaitSockets() || !c.prepare() {
		return nil
	}
	c.pool.open.Add(1)
	defer c.pool.open.Add(-1)
	if failure := c.connect(); failure != nil {
		return failure
	}
	defer c.client.Quit()
	for {
		b := c.awaitBatch()
		if b == nil {
			return nil
		}
		c.ask(b)
		if !c.applyReplies(b) {
			return b.failure
		}
	}
}

func (c *connection) awaitSockets() (ok bool) {
	p := c.pool
	p.mu.Lock()
	backOff, providerSockets := time.Until(c.host.notBefore), c.host.provider.sockets
	p.mu.Unlock()
	if backOff > 0 {
		select {
		case <-time.After(backOff):
		case <-p.life.Done():
			return false
		}
	}
	if providerSockets != nil && !c.providerSocket.acquire(p.life, providerSockets, c.urgent) {
		return false
	}
	return c.socket.acquire(p.life, p.sockets, c.urgent)
}

// prepare chooses how to talk, and reports whether there is still a reason to.
func (c *connection) prepare() bool {
	p, h := c.pool, c.host
	p.mu.Lock()
	defer p.unlock()
	c.setAvailable(true)
	first := p.nextToAsk(h)
	if first == nil {
		return false
	}
	c.options = smtp.Options{
		Helo: p.config.Helo, From: p.config.From, Timeout: h.replyTimeout,
		NoEHLO: h.limits.noEHLO, Lockstep: h.limits.lockstep, Trace: first.Trace,
	}
	if h.limits.needsTLS {
		c.options.TLSName = h.Name
	}
	return true
}

func (c *connection) connect() (failure *smtp.Error) {
	p := c.pool
	p.connections.Add(1)
	ctx, cancel := context.WithTimeout(p.life, min(ConnectTimeout, c.options.Timeout))
	defer cancel()
	conn, err := p.config.Dialer.Dial(ctx, netip.AddrPortFrom(c.host.Addr, smtp.Port))
	if err != nil {
		if !errors.Is(err, smtp.ErrProxy) && !outOfSockets(err) {
			p.Port.failed(p.life, c.host.providerName, p.tryLandmarks)
		}
		return &smtp.Error{Stage: smtp.AtConnect, Err: err}
	}
	p.Port.open.Store(true)
	c.client, failure = smtp.Open(p.life, conn, c.options)
	if failure == nil || failure.Reply.Code != 0 {
		p.network.heard(canary{c.host.providerName, c.host.Addr})
	}
	return failure
}

// awaitBatch returns the next jobs to ask about, or nil when it is time to leave.
func (c *connection) awaitBatch() *batch {
	p, h := c.pool, c.host
	for idleSince := time.Now(); ; {
		p.mu.Lock()
		h.limits.noPipelining = !c.client.Pipelines()
		h.limits.exim = strings.Contains(c.client.Greeting, "Exim")
		b, spent := c.nextBatch()
		c.options.Timeout = h.replyTimeout
		leave := idleSince.Add(idleTimeout)
		if h.limits.patient {
			leave = idleSince.Add(patientIdleTimeout)
		}
		p.touch(h)
		p.unlock()
		if b != nil || spent || !c.idle(leave) {
			return b
		}
	}
}

// idle reports whether there may be new jobs. If not, it is time to leave.
func (c *connection) idle(leave time.Time) bool {
	select {
	case <-c.host.wake:
		return true
	case <-time.After(time.Until(leave)):
	case c.socket.handoff = <-c.socket.wanted():
	case c.providerSocket.handoff = <-c.providerSocket.wanted():
	case <-c.pool.life.Done():
	}
	return false
}

// setAvailable records whether a new job can count on this connection soon.
func (c *connection) setAvailable(available bool) {
	switch {
	case available && c.unavailable:
		c.host.unavailable--
	case !available && !c.unavailable:
		c.host.unavailable++
	}
	c.unavailable = !available
	if available && c.stuck {
		c.stuck = false
		c.host.stuck--
	}
}

// markStuck lets the host's other jobs have a connection of their own.
func (c *connection) markStuck() {
	if c.unavailable && !c.stuck {
		c.stuck = true
		c.host.stuck++
		c.pool.touch(c.host)
	}
}
