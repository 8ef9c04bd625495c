// Package pool puts questions about recipients to mail hosts, as fast as is
// polite, and says what the answers prove. All callers share one [Pool].
//
// A question's path:
//
//   - [Pool.Submit] makes it a [Job] in its provider's queue, which is fair to
//     callers, lists and domains (fair.go). The provider deals it to its host when
//     the pace and the daily limit allow (provider.go).
//   - Those, and the provider's pauses, are in a record (record.go) that every
//     process with our identity shares (store.go, exchange.go). While a provider, host or
//     domain is paused, the job gets the last answer again with no probe (pause.go).
//   - The host has up to five connections (host.go), each a goroutine
//     (connection.go) with one of a bounded number of sockets (sockets.go).
//   - A connection takes as many jobs as it can send at once without running into
//     the host's limits (batch.go, limits.go), and asks (ask.go, confirm.go).
//   - Each job then has a reply or goes back in the queue (replies.go). That ends,
//     because a connection that answers no job counts against the host (failure.go).
//   - The reply is held until later ones show that the host still tells addresses
//     apart (evidence.go, held.go). Where the list's own rows do not, a control does
//     (control.go), or catches the host out (turn.go).
//
// port.go and outage.go watch for signs that the fault is this host's own. One
// mutex guards all other state, and is never held during I/O.
package pool

import (
	"context"
	"log/slog"
	"net/netip"
	"sync"
	"sync/atomic"

	"github.com/mailknock/mailknock/internal/mx"
	"github.com/mailknock/mailknock/internal/smtp"
	"github.com/mailknock/mailknock/verify/live/internal/table"
)

// Config is who is probing, and how fast.
type Config struct {
	Dialer     *smtp.Dialer
	Helo, From string
	Rate       float64 // recipients a second per provider; zero or less is unpaced
	DailyLimit int     // recipients in 24 hours per provider, when paced; zero or less is none
	Store      Store   // may be nil
	Log        *slog.Logger
	// Landmarks finds mail hosts that are sure to be up.
	Landmarks func(context.Context) []netip.Addr
}

// Target is one address of a mail host.
type Target struct {
	Name string
	Addr netip.Addr
}

// Pool is safe for concurrent use.
type Pool struct {
	Port Port

	config  Config
	life    context.Context
	end     context.CancelFunc
	workers sync.WaitGroup
	sockets *sockets
	network network

	mu        sync.Mutex
	hosts     table.Table[netip.Addr, *host]
	providers table.Table[string, *provider]
	changed   []*host // since the last unlock
	syncer    syncer

	connections, recipients, refusals, open, queued atomic.Int64
}

// New starts nothing until the first job.
func New(config Config) *Pool {
	p := &Pool{config: config, sockets: newSockets(listSockets, spareSockets)}
	p.life, p.end = context.WithCancel(context.Background())
	p.hosts.InUse = func(h *host) bool { return h.connections > 0 || h.open > 0 || len(h.held) > 0 }
	p.providers.InUse = (*provider).inUse
	return p
}

// Close says QUIT on every connection, and saves the providers' records. Jobs
// still open fail with context.Canceled.
func (p *Pool) Close() {
	p.mu.Lock()
	p.end()
	for provider := range p.providers.Values() {
		p.deal(provider)
	}
	p.unlock()
	p.workers.Wait()
	p.mu.Lock()
	for provider := range p.providers.Values() {
		if provider.missedProbes+len(provider.changes) > 0 {
			p.syncLater(provider)
		}
	}
	p.mu.Unlock()
	p.syncAll()
}

// Submit queues a question.
func (p *Pool) Submit(target Target, question *Question) *Job {
	job := newJob(question)
	p.mu.Lock()
	defer p.mu.Unlock()
	job.site = p.site(target, question.Domain)
	job.site.host.allow(job.ReplyTimeout)
	// One goroutine deals a whole wave of rows, and theirs keep small stacks.
	if len(p.changed) == 0 {
		go func() {
			p.mu.Lock()
			p.unlock()
		}()
	}
	p.enqueue(job)
	return job
}

func (p *Pool) site(target Target, domain string) *site {
	h := p.hosts.Get(target.Addr, func() *host {
		return &host{Target: target, providerName: mx.Provider(target.Name), wake: make(chan struct{}, 1)}
	})
	h.provider = p.providers.Get(h.providerName, func() *provider { return p.newProvider(h.providerName) })
	return h.site(domain)
}

// touch has unlock look at a host.
func (p *Pool) touch(h *host) {
	if !h.touched {
		h.touched = true
		p.changed = append(p.changed, h)
	}
}

// unlock first does what the changes made under the mutex call for. No other code
// has to know what follows from its own change, and nothing recurses.
func (p *Pool) unlock() {
	for len(p.changed) > 0 {
		last := len(p.changed) - 1
		h := p.changed[last]
		p.changed, h.touched = p.changed[:last], false
		p.deal(h.provider)
		p.askControls(h)
		p.openConnections(h)
	}
	p.mu.Unlock()
}

func (p *Pool) paced() bool { return p.config.Rate > 0 }

// Stats is a snapshot. Counters run from New.
type Stats struct {
	Connections int64 // attempted
	Recipients  int64 // RCPT commands sent
	Refusals    int64 // times that a server refused us, or told us to slow down

	OpenConnections int64 // now
	Queued          int64 // questions with no reply yet, now
}

// Stats takes a snapshot.
func (p *Pool) Stats() Stats {
	return Stats{p.connections.Load(), p.recipients.Load(), p.refusals.Load(), p.open.Load(), p.queued.Load()}
}
