// Package live is the built-in backend: it asks DNS for a domain's mail hosts,
// and then asks one of them about the mailbox. It never sends mail.
//
// [Backend.Check] runs a probe (probe.go). It looks up the domain with package
// mx, which may settle the matter (dns.go). Otherwise it puts the hosts in order
// (route.go), asks them until one answers (failover.go), and turns that answer and
// its proof into a verdict (decide.go). Why no host answered is told in failure.go.
//
// Below, internal/pool shares and paces the connections and gathers the proof.
// providers.go tells how each provider has treated us.
package live

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/mailknock/mailknock/internal/mx"
	"github.com/mailknock/mailknock/internal/smtp"
	"github.com/mailknock/mailknock/verify"
	"github.com/mailknock/mailknock/verify/live/internal/pool"
	"github.com/mailknock/mailknock/verify/live/internal/table"
)

const (
	defaultSMTPTimeout = 30 * time.Second
	defaultRate        = 5
	defaultDailyLimit  = 10_000
	unpacedListLookups = 256
)

// Backend checks addresses on the network. It is safe for concurrent use.
type Backend struct {
	depth       verify.Depth
	paced       bool
	smtpTimeout time.Duration
	misconfig   error

	resolver *mx.Resolver
	dialer   *smtp.Dialer
	pool     *pool.Pool

	mu      sync.Mutex
	domains table.Table[string, *domain]
}

// New does no I/O. [Config.Validate] tells of a bad setting before the first check does.
func New(config Config) *Backend {
	b := &Backend{depth: verify.DepthDomain, smtpTimeout: cmp.Or(config.SMTPTimeout, defaultSMTPTimeout), misconfig: config.Validate()}
	if config.Helo != "" && config.From != "" {
		b.depth = verify.DepthMailbox
	}
	dns := mx.Config{Servers: config.DNSServers, Shared: config.SharedCache}
	if config.Rate < 0 {
		dns.ListLookups = unpacedListLookups
	}
	b.resolver = mx.New(dns)
	from, _ := config.sender()
	b.paced = config.Rate >= 0
	b.dialer, _ = smtp.NewDialer(config.Proxy, config.AllowNets)
	b.pool = pool.New(pool.Config{
		Dialer: b.dialer, Helo: config.Helo, From: from, Store: config.Store, Log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
		Rate: cmp.Or(config.Rate, defaultRate), DailyLimit: cmp.Or(config.DailyLimit, defaultDailyLimit), Landmarks: b.landmarks,
	})
	return b
}

// Profile says how deep the Backend can check.
func (b *Backend) Profile() verify.Profile {
	return verify.Profile{Name: verify.SourceLive, Depth: b.depth}
}

// Check answers about one address. It fails only when ctx is cancelled, the
// Backend is closed, or its Config is not valid.
//
// A list row waits its turn without a clock. Its Timeout then bounds each wait
// for a server.
func (b *Backend) Check(ctx context.Context, request verify.Request) (verify.Result, error) {
	if b.misconfig != nil {
		return verify.Result{}, b.misconfig
	}
	p := new(probe)
	p.Backend, p.request = b, request
	err := p.run(ctx)
	return p.result, err
}

// Close says QUIT on every connection and ends the checks under way.
func (b *Backend) Close() error {
	b.resolver.Close()
	b.pool.Close()
	b.dialer.Close()
	return nil
}
