package auth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/mailknock/mailknock/internal/store"
)

// UserError is a request turned down, for a reason that its sender may read. Any
// other error from this package is our own failure, and only the log may see it.
type UserError struct {
	Status     int           `json:"-"`
	RetryAfter time.Duration `json:"-"`
	Code       string        `json:"error"` // RFC 6749 §5.2
	Reason     string        `json:"error_description"`
}

func (e *UserError) Error() string { return e.Reason }

// SetHeaders adds the headers that go with the refusal.
func (e *UserError) SetHeaders(h http.Header) {
	if e.RetryAfter > 0 {
		h.Set("Retry-After", strconv.Itoa(seconds(e.RetryAfter)))
	}
}

func badRequest(code, reason string) *UserError {
	return &UserError{Status: http.StatusBadRequest, Code: code, Reason: reason}
}

func missing(parameter string) *UserError {
	return badRequest("invalid_request", parameter+" is missing.")
}

func forbidden(reason string) *UserError {
	return &UserError{Status: http.StatusForbidden, Code: "access_denied", Reason: reason}
}

// throttle takes a token from each throttle, or refuses for there being too many of what.
func (s *Server) throttle(ctx context.Context, what string, throttles ...store.Throttle) error {
	err := s.db.Take(ctx, s.now(), throttles...)
	throttled, ok := errors.AsType[*store.ThrottledError](err)
	if !ok {
		return err
	}
	return &UserError{
		Status:     http.StatusTooManyRequests,
		RetryAfter: throttled.Wait,
		Code:       "temporarily_unavailable",
		Reason:     fmt.Sprintf("Too many %s. Try again in %d s.", what, seconds(throttled.Wait)),
	}
}

// ignoreGone is for taking access away: what is already gone is as it was wanted.
func ignoreGone(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

func seconds(d time.Duration) int { return int(math.Ceil(d.Seconds())) }

// RedirectError is a faulty authorization request that goes back to the client.
// It is made only once the redirect URI has been checked.
type RedirectError struct {
	URL string
}

func (*RedirectError) Error() string { return "the authorization request is faulty" }

// writeError answers a client in OAuth's JSON.
func (s *Server) writeError(w http.ResponseWriter, r *http.Request, err error) {
	refusal, ok := errors.AsType[*UserError](err)
	if !ok {
		s.log.ErrorContext(r.Context(), "an OAuth request failed", "error", err)
		refusal = &UserError{Status: http.StatusInternalServerError, Code: "server_error", Reason: "internal server error"}
	}
	if _, _, basic := r.BasicAuth(); basic && refusal.Code == "invalid_client" {
		w.Header().Set("WWW-Authenticate", `Basic realm="mailknock"`) // RFC 6749 §5.2
	}
	refusal.SetHeaders(w.Header())
	writeJSON(w, refusal.Status, refusal)
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store") // RFC 6749 §5.1
	w.Header().Set("Pragma", "no-cache")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has gone
}
