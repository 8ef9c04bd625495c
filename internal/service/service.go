// Package service is the policy that MCP, REST and the console share, between
// them and the [verify.Verifier].
//
// [Service.Check] holds a request to the operator's depth and timeout, ends
// loops of remotes, charges the caller's rate limit (admit.go), and logs. Every
// error that it returns is fit to show to the caller. lists.go says whose list
// job is whose. slots.go gives each caller a share of the uploads and downloads.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/mailknock/mailknock/auth"
	"github.com/mailknock/mailknock/internal/lists"
	"github.com/mailknock/mailknock/internal/memory"
	"github.com/mailknock/mailknock/internal/wire"
	"github.com/mailknock/mailknock/verify"
	"github.com/mailknock/mailknock/verify/address"
)

// Config is the operator's policy. Only Verifier is required.
type Config struct {
	Verifier *verify.Verifier
	Depth    verify.Depth   // the default, and the most that a caller may ask
	Timeout  time.Duration  // likewise
	Lists    *lists.Engine  // for a batch's budget and remembered answers; nil is neither
	Limiter  Limiter        // nil is no limit
	Memory   *memory.Memory // the Verifier's, for the history methods
	Log      *slog.Logger
}

// Service checks addresses for callers. It is safe for concurrent use.
type Service struct {
	config Config
	jobs   *lists.Jobs              // nil where the interfaces offer no list jobs
	queues perCaller[chan struct{}] // list rows that wait on the rate limit
	slots  listSlots

	recounts *otter.Cache[recountKey, *lists.Counts]
}

// ErrInternal is all that a caller learns of a failure of ours. The log has the cause.
var ErrInternal = errors.New("internal server error")

// maxHops is the most mailknock servers that may have passed a request on.
const maxHops = 3

// New returns a Service.
func New(config Config) *Service {
	config.Depth = cmp.Or(config.Depth, verify.DepthMailbox)
	config.Timeout = cmp.Or(config.Timeout, verify.DefaultTimeout)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	return &Service{config: config, queues: newPerCaller(func() chan struct{} { return make(chan struct{}, 1) })}
}

// WithJobs returns the same Service with list jobs, which its list methods need.
func (s *Service) WithJobs(jobs *lists.Jobs) *Service {
	with := *s
	with.jobs, with.slots, with.recounts = jobs, newListSlots(), newRecounts()
	return &with
}

// Notice says that answers are simulated or that mailboxes are not being
// checked, or is empty. It can change while the server runs.
func (s *Service) Notice() string { return s.config.Verifier.Notice(s.config.Depth) }

// Check verifies one address for the caller in ctx. Its error is a
// [*verify.BusyError] that names a wait, [wire.ErrLoop], [ErrInternal], or
// ctx's own.
func (s *Service) Check(ctx context.Context, text string, asked verify.Options) (result verify.Result, err error) {
	defer s.Recover(ctx, &err)
	if asked.Hops > maxHops {
		return verify.Result{}, s.PublicError(ctx, wire.ErrLoop)
	}
	asked.Caller = auth.CallerFrom(ctx).ID
	check := s.checkSingle
	if asked.Bulk {
		check = s.checkRow
	}
	if result, err = check(ctx, text, s.within(asked)); err != nil {
		return verify.Result{}, err
	}
	s.logCheck(ctx, result)
	return result, nil
}

// within fills and caps what a caller asked with the operator's settings.
func (s *Service) within(asked verify.Options) verify.Options {
	if asked.Depth == "" || asked.Depth.Reaches(s.config.Depth) {
		asked.Depth = s.config.Depth
	}
	if asked.Timeout <= 0 || asked.Timeout > s.config.Timeout {
		asked.Timeout = s.config.Timeout
	}
	return asked
}

func (s *Service) checkSingle(ctx context.Context, text string, options verify.Options) (verify.Result, error) {
	if err := s.admit(ctx, 1); err != nil {
		return verify.Result{}, err
	}
	result, err := s.config.Verifier.Check(ctx, text, options)
	return result, s.PublicError(ctx, err)
}

// checkRow checks a row of another server's list. Its deadline starts when its
// turn comes, so one that has waited too long is handed back to be sent again,
// and does not end as a timeout.
func (s *Service) checkRow(ctx context.Context, text string, options verify.Options) (result verify.Result, err error) {
	held, release := context.WithCancel(ctx) // no deadline, which a backend would take for the row's own
	defer release()
	defer time.AfterFunc(options.Timeout+wire.MaxHold, release).Stop()

	if err = s.admitInTurn(held); err == nil {
		result, err = s.config.Verifier.Check(held, text, options)
	}
	if busy, ok := errors.AsType[*verify.BusyError](err); ok {
		return result, &verify.BusyError{RetryAfter: max(busy.RetryAfter, time.Second)}
	}
	if unanswered := err != nil || result.Verdict == verify.Unknown; unanswered && held.Err() != nil && ctx.Err() == nil {
		return result, &verify.BusyError{RetryAfter: time.Second}
	}
	return result, s.PublicError(ctx, err)
}

// PublicError logs a failure of ours, and returns what the caller may be told of it.
func (s *Service) PublicError(ctx context.Context, cause error) error {
	switch {
	case cause == nil:
		return nil
	case ctx.Err() != nil && errors.Is(cause, ctx.Err()):
		return ctx.Err() // the caller left, which is no failure
	}
	s.config.Log.ErrorContext(ctx, "request failed", "caller", auth.CallerFrom(ctx).ID, "error", cause)
	if errors.Is(cause, wire.ErrLoop) {
		return wire.ErrLoop
	}
	return ErrInternal
}

// Recover turns a panic into a concealed error. It must be deferred.
func (s *Service) Recover(ctx context.Context, err *error) {
	if value := recover(); value != nil {
		*err = s.PublicError(ctx, fmt.Errorf("panic: %v\n%s", value, debug.Stack()))
	}
}

func (s *Service) logCheck(ctx context.Context, result verify.Result) {
	if !s.config.Log.Enabled(ctx, slog.LevelDebug) {
		return
	}
	parsed, _ := address.Parse(result.Address) // of malformed text, no part is known to be a domain
	s.config.Log.DebugContext(ctx, "checked", "caller", auth.CallerFrom(ctx).ID, "domain", parsed.ASCIIDomain,
		"verdict", result.Verdict, "code", result.Code, "depth", result.Depth, "source", result.Source,
		"cached", result.Cached, "latency_ms", result.LatencyMS)
}
