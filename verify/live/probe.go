package live

import (
	"cmp"
	"context"

	"github.com/mailknock/mailknock/internal/mx"
	"github.com/mailknock/mailknock/verify"
	"github.com/mailknock/mailknock/verify/live/internal/pool"
)

// probe is one check. Its state is here and not on the stack, since a list
// keeps thousands of them waiting.
type probe struct {
	*Backend
	request verify.Request

	route    []target
	host     target    // that answered, or whose failure says the most
	job      *pool.Job // with that answer
	deferral *pool.Job // of a host that will be able to answer later
	result   verify.Result
}

func (p *probe) run(ctx context.Context) error {
	if p.request.Trace != nil {
		defer p.startTrace()()
	}
	doneTrying := p.pool.Port.Trying()
	settled, err := p.findHosts(ctx)
	if !settled {
		err = p.probeMailbox(ctx)
	}
	doneTrying()
	if settled {
		return err
	}
	return p.conclude(ctx, err)
}

// findHosts sets the route, unless DNS settles the check.
func (p *probe) findHosts(ctx context.Context) (settled bool, _ error) {
	name, lookup := p.request.Address.ASCIIDomain, p.resolver.Lookup
	if p.request.Address.Literal() {
		p.set(verify.UnusualSyntax, "")
		return true, nil
	}
	if p.request.Bulk {
		lookup = p.resolver.LookupInTurn
	}
	facts, err := lookup(ctx, name)
	p.traceDNS(facts, err)
	switch {
	case err != nil:
		return true, p.dnsFailure(ctx, err)
	case facts.Status != mx.HasHosts:
		p.noMail(facts)
		return true, nil
	}
	p.route = p.Backend.route(&p.request.Address, facts)
	switch asked := cmp.Or(p.request.Depth, verify.DepthMailbox); {
	case len(p.route) == 0:
		p.outOfBounds(facts)
	case asked != verify.DepthMailbox || p.depth != verify.DepthMailbox:
		p.takesMail(facts)
	default:
		return false, nil
	}
	return true, nil
}

// probeMailbox asks about the address, and sets the result if a host answers.
func (p *probe) probeMailbox(ctx context.Context) error {
	p.host = p.route[0]
	if err := p.askInOrder(ctx); err != nil || p.job.Answer.Failure != nil {
		return err
	}
	return p.decide(ctx)
}

func (p *probe) question() *pool.Question {
	r := &p.request
	replyTimeout := p.smtpTimeout
	if r.Bulk {
		replyTimeout = min(replyTimeout, cmp.Or(r.Timeout, verify.DefaultTimeout))
	}
	return &pool.Question{
		Recipient: r.Address.Wire(), Domain: r.Address.ASCIIDomain, Caller: r.Caller, List: r.List,
		Bulk: r.Bulk, MadeUp: r.MadeUp, ReplyTimeout: replyTimeout, Trace: r.Trace,
	}
}

// set starts the result. An empty reason leaves the code's own.
func (p *probe) set(code verify.Code, reason string) {
	p.result = code.Result()
	p.result.Reason = cmp.Or(reason, p.result.Reason)
	p.result.MX, p.result.Source = p.host.Name, verify.SourceLive
}
