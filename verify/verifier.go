// Package verify tells whether an email address can receive mail. It never
// sends any.
//
// [Verifier.Check] takes an address along this path:
//
//  1. offline.go parses it and consults the offline lists. Bad syntax and
//     throwaway domains are answered here.
//  2. history.go weighs what the user's own mail has shown, and memory.go
//     returns a recent answer, if there is one.
//  3. chain.go asks each [Backend] in turn until one settles the question,
//     each behind its own concurrency limit (guard.go) and breaker (breaker.go).
//  4. offline.go adds the offline flags and any typo suggestion.
//
// [Verifier.CheckList] does the same for many addresses at once.
//
// [Verifier.CheckDomain] is for a domain without an address.
//
// The built-in DNS and SMTP backend is in package live, and the backends that
// are reached over HTTP are in package remote.
package verify

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/mailknock/mailknock/verify/domains"
)

// Config sets up a Verifier. The zero value checks offline, to DepthSyntax.
type Config struct {
	// Backends are asked in order.
	Backends []Backend
	// Lists knows disposable, free and mistyped domains. The default is the built-in lists.
	Lists *domains.Lists
	// CacheTTL is the age up to which a single check reuses an answer. Zero reuses none.
	CacheTTL time.Duration
	// Memory keeps answers and history. The default keeps answers in this process, for CacheTTL.
	Memory Memory
	// OnFailure, if set to Unknown or Risky, is the verdict that Check gives in
	// place of an error when the backends fail. List work gets the error.
	OnFailure Verdict
	// Budget, if set, limits the paid calls of the checks whose Options have none.
	Budget Budget
	// Hints adds the program's own advice to notices and reasons.
	Hints Hints
	// Observe, if set, is told each result, and whether it was list work.
	Observe func(result Result, bulk bool)
	// Log hears of failures that no caller is told about. The default discards them.
	Log *slog.Logger
}

// Verifier checks addresses. It is safe for concurrent use, and meant to be
// shared: its cache and its backends' limits span all callers.
type Verifier struct {
	config   Config
	backends []*guardedBackend
	recalls  *recallCounts
	madeUp   madeUpAddresses
}

// New makes a Verifier.
func New(config Config) *Verifier {
	config.Lists = cmp.Or(config.Lists, domains.New(domains.Config{}))
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	if config.Memory == nil {
		config.Memory = newProcessMemory(config.CacheTTL)
	}
	v := &Verifier{config: config, recalls: new(recallCounts), madeUp: newMadeUpAddresses(config.CacheTTL)}
	for _, backend := range config.Backends {
		v.backends = append(v.backends, newGuardedBackend(backend, config.Log))
	}
	return v
}

// Check verifies one address. Text that is no address is an Invalid result, and
// running out of time is an Unknown one. The error is for a cancelled context
// or failed backends, and says nothing about the address.
func (v *Verifier) Check(ctx context.Context, text string, options Options) (Result, error) {
	offline := v.checkOffline(text)
	found := v.answer(ctx, &offline, options)
	return v.conclude(ctx, &offline, found, options.Bulk)
}

// conclude is apart from Check so that its Results take no room on the stack of a row that waits.
func (v *Verifier) conclude(ctx context.Context, offline *offlineCheck, found *chainResult, bulk bool) (result Result, _ error) {
	result = offline.result
	if found != nil {
		if err := v.applyOnFailure(ctx, found, bulk); err != nil {
			return Result{}, err
		}
		result = found.result
	}
	offline.complete(&result)
	if v.config.Observe != nil {
		v.config.Observe(result, bulk)
	}
	return result, nil
}

// applyOnFailure returns the failure of backends that gave no answer, or puts the OnFailure verdict in its place.
func (v *Verifier) applyOnFailure(ctx context.Context, found *chainResult, bulk bool) error {
	switch {
	case found.usable:
		return nil
	case v.config.OnFailure == "" || bulk || errors.Is(found.failure, context.Canceled):
		return found.failure
	}
	v.config.Log.ErrorContext(ctx, "the backends failed", "error", found.failure)
	found.result = found.unavailable()
	found.result.Verdict = v.config.OnFailure
	return nil
}

// Unanswered is the result for an address that no backend got to: the offline
// checks, with a code such as Timeout that says why.
func (v *Verifier) Unanswered(text string, why Code) Result {
	offline := v.checkOffline(text)
	result := offline.result
	if result.Code == SyntaxOK {
		result = localResult(why)
	}
	offline.complete(&result)
	return result
}

func (v *Verifier) needsBackend(s *offlineCheck, options Options) bool {
	return s.result.Code == SyntaxOK && options.Depth != DepthSyntax && len(v.backends) > 0
}
