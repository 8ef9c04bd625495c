package verify

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime/debug"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// fairTimeout is the least silence that counts against a backend, so that a caller
// who is hasty, or has spent its time in our queue, cannot trip the breaker for
// everyone. One that queues its own work is never blamed, as it may be waiting on a
// stranger's server.
const fairTimeout = 5 * time.Second

// How list work waits out a backend that says it is busy.
const (
	firstBusyWait   = 250 * time.Millisecond
	longestBusyWait = time.Minute
	busyTimeout     = 2 * time.Minute // with no answer, which outlasts a limit per minute
)

// paidGrace is how long a list's paid call may take to finish after it is cancelled.
const paidGrace = 5 * time.Second

// guardedBackend is one backend of the chain, with the guards that all callers share.
type guardedBackend struct {
	backend Backend
	profile func() Profile // asked each time, as a backend may learn that it is the mock
	breaker *breaker
	// Both are nil for a backend that queues its own work. List work takes a
	// place in each, so that some calls are always free for single checks.
	calls, listCalls *semaphore.Weighted
	busySince        atomic.Int64 // in Unix milliseconds; 0 if its last word was an answer
}

func newGuardedBackend(backend Backend, log *slog.Logger) *guardedBackend {
	l := &guardedBackend{backend: backend, profile: profileOf(backend)}
	profile := l.profile()
	l.breaker = newBreaker(log.With("backend", profile.Name), profile.Concurrency > 0)
	if most := int64(profile.Concurrency); most > 0 {
		l.calls, l.listCalls = semaphore.NewWeighted(most), semaphore.NewWeighted(most-most/5)
	}
	return l
}

func profileOf(backend Backend) func() Profile {
	if profiler, ok := backend.(Profiler); ok {
		return profiler.Profile
	}
	assumed := Profile{Name: fmt.Sprintf("%T", backend), Depth: DepthMailbox}
	return func() Profile { return assumed }
}

// check asks the backend, in its share of the time that is left for so many backends.
// The answer goes through a pointer, which keeps these frames small.
func (l *guardedBackend) check(ctx context.Context, request *Request, backendsLeft int, answer *Result) error {
	if deadline, set := ctx.Deadline(); set && !request.Bulk {
		request = new(*request)
		request.Timeout = time.Until(deadline) / time.Duration(backendsLeft)
		if backendsLeft > 1 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, request.Timeout)
			defer cancel()
		}
	}
	err := l.guardedCall(ctx, request, answer)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		answer.setLocal(Timeout)
		return nil
	}
	return err
}

//go:noinline
func (r *Result) setLocal(code Code) { *r = localResult(code) }

func (l *guardedBackend) guardedCall(ctx context.Context, request *Request, answer *Result) error {
	if l.calls != nil {
		if request.Bulk {
			if err := l.listCalls.Acquire(ctx, 1); err != nil {
				return err
			}
			defer l.listCalls.Release(1)
		}
		if err := l.calls.Acquire(ctx, 1); err != nil {
			return err
		}
		defer l.calls.Release(1)
	}

	// A row that waits keeps its place, which slows its list, and no earlier backend is asked again.
	for backoff := firstBusyWait; ; backoff = min(2*backoff, longestBusyWait/4) {
		err := l.attempt(ctx, request, answer)
		busy, isBusy := errors.AsType[*BusyError](err)
		switch {
		case !request.Bulk, errors.Is(err, ErrBackendDown):
			return err
		case needsOperator(err), isBusy && l.busyTooLong():
			return &downError{cause: err}
		case !isBusy:
			return err
		}
		select {
		case <-time.After(min(max(backoff, busy.RetryAfter), longestBusyWait) + rand.N(backoff)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (l *guardedBackend) busyTooLong() bool {
	l.busySince.CompareAndSwap(0, time.Now().UnixMilli())
	since := l.busySince.Load()
	return since != 0 && time.Since(time.UnixMilli(since)) > busyTimeout
}

func (l *guardedBackend) attempt(ctx context.Context, request *Request, answer *Result) error {
	call, err := l.breaker.admit(ctx)
	if err != nil {
		return err
	}
	paid := request.Budget != nil && l.profile().Paid
	if paid {
		if err := request.Budget.Spend(ctx); err != nil {
			call.abandon()
			return budgetFailure(err)
		}
	}
	if paid && request.Bulk {
		var cancel context.CancelFunc
		ctx, cancel = withGrace(ctx)
		defer cancel()
	}
	start := time.Now()
	err = l.call(ctx, request, answer)
	slowDown, busy := errors.AsType[*BusyError](err)
	// Services charge nothing for an unknown. A single check's Timeout may be our own, of a call that was charged.
	free := err == nil && answer.Verdict == Unknown && (request.Bulk || answer.Code != Timeout)
	if paid && (busy || needsOperator(err) || free) {
		request.Budget.Refund(context.WithoutCancel(ctx))
	}
	if err == nil {
		l.busySince.Store(0)
	}
	switch {
	case l.calls != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) && time.Since(start) >= fairTimeout:
		call.failed(request.Address.Wire(), ctx.Err())
	case ctx.Err() != nil:
		call.abandon()
	case err == nil, busy && !slowDown.Overloaded:
		call.answered()
	default:
		call.failed(request.Address.Wire(), err)
	}
	return err
}

// call contains a backend's panic, which in a list would end the whole process.
func (l *guardedBackend) call(ctx context.Context, request *Request, answer *Result) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("panic: %v\n%s", fault, debug.Stack())
		}
	}()
	*answer, err = l.backend.Check(ctx, *request)
	return err
}
