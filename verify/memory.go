package verify

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mailknock/mailknock/verify/address"
)

// Memory is what is already known of addresses. It must be safe for concurrent
// use, by thousands of goroutines.
type Memory interface {
	// Recall returns the latest answer to a request for the same address and depth,
	// or nil if there is none from request.Since or later. The caller must not change it.
	Recall(ctx context.Context, request *Request) (*Result, error)
	// Remember keeps an answer. One that was paid for is safely stored when it returns.
	Remember(request *Request, answer *Result, paid bool)
	// History returns what the user's own mail has shown of an address.
	History(ctx context.Context, parsed address.Address) (History, error)
}

// MemoryError is a failure to read the [Memory]. No answer is given without it,
// since it may hold a bounce or an opt-out.
type MemoryError struct{ Cause error }

func (e *MemoryError) Error() string {
	return "cannot read what is known of the address: " + e.Cause.Error()
}

func (e *MemoryError) Unwrap() error { return e.Cause }

// recallCounts are for [Stats].
type recallCounts struct{ hits, misses atomic.Int64 }

// Known is [Verifier.Check] for an address that needs no probe and no paid call: one
// that the offline checks, its history or a remembered answer settles. It asks no
// backend, so it does not see that a domain has died since a delivery.
func (v *Verifier) Known(ctx context.Context, text string, options Options) (_ Result, known bool, _ error) {
	offline := v.checkOffline(text)
	withoutBackends := *v
	withoutBackends.backends = nil
	found := withoutBackends.answer(ctx, &offline, options)
	if found == nil {
		found = &chainResult{result: offline.result, usable: true}
	}
	if found.result.Code == SyntaxOK && v.needsBackend(&offline, options) {
		*found = chainResult{}
		options.Depth = cmp.Or(options.Depth, DepthMailbox)
		v.recall(ctx, &Request{Address: offline.address, Options: options}, found)
	}
	if !found.usable {
		return Result{}, false, found.failure
	}
	offline.complete(&found.result)
	return found.result, true, nil
}

// oldestReusable is the time of the oldest answer that a request may reuse, or
// zero if it must ask afresh.
func (v *Verifier) oldestReusable(options *Options) time.Time {
	switch {
	case options.Trace != nil, v.anyBackend(func(p Profile) bool { return p.Simulated }):
		return time.Time{}
	case options.Bulk:
		return options.Since
	case v.config.CacheTTL > 0:
		return time.Now().Add(-v.config.CacheTTL)
	}
	return time.Time{}
}

// recall puts a remembered answer in found, or a failure. It reports false if the backends must be asked.
func (v *Verifier) recall(ctx context.Context, request *Request, found *chainResult) bool {
	oldest := v.oldestReusable(&request.Options)
	if oldest.IsZero() {
		return false
	}
	if oldest.After(request.Since) {
		request.Since = oldest
	}
	answer, err := v.config.Memory.Recall(ctx, request)
	switch {
	case err != nil:
		found.failure = &MemoryError{err}
	case answer != nil:
		v.recalls.hits.Add(1)
		found.reuse(answer)
	default:
		v.recalls.misses.Add(1)
		return false
	}
	return true
}

func (f *chainResult) reuse(answer *Result) {
	f.result, f.usable = *answer, true
	f.result.Cached, f.result.LatencyMS = true, 0
}

// remember dates an answer from the backends, and keeps it if it is decided.
func (v *Verifier) remember(request *Request, answer *Result) {
	now := time.Now().UTC()
	// Another server's earlier evidence keeps its date. A fresh answer is dated by our own clock.
	answer.Cached = answer.Cached || answer.Source == SourceHistory // which tells its history from ours
	if !answer.Cached || answer.CheckedAt.IsZero() || answer.CheckedAt.After(now) {
		answer.CheckedAt = now
	}
	if worthRemembering(answer) {
		paid := v.anyBackend(func(p Profile) bool { return p.Paid && p.Name == answer.Source })
		v.config.Memory.Remember(request, answer, paid)
	}
}

func worthRemembering(answer *Result) bool {
	switch {
	case answer.inconclusive(), answer.Obstacle != "", answer.Source == SourceMock, answer.Source == SourceHistory, answer.Source == SourceLocal:
		return false
	case answer.Source == SourceLive: // what DNS and the offline lists said is asked again, as they keep their own time
		return answer.Depth == DepthMailbox && answer.Code != Disposable
	}
	return true
}

func (v *Verifier) anyBackend(is func(Profile) bool) bool {
	return slices.ContainsFunc(v.backends, func(guarded *guardedBackend) bool { return is(guarded.profile()) })
}
