package auth

import (
	"context"
	"encoding/json"
	"time"

	"github.com/mailknock/mailknock/internal/store"
)

// DocumentAdvice is the way round a metadata document that cannot be fetched.
const DocumentAdvice = "The server needs direct outbound HTTPS, as it uses no proxy for this. Or give the app an API key"

const (
	documentFailureSecret   = "document-failure"
	documentFailureLifetime = 7 * day
)

// DocumentFailure is a metadata document that could not be fetched. Its texts may be a stranger's.
type DocumentFailure struct {
	At    time.Time `json:"at"`
	Host  string    `json:"host"`
	Cause string    `json:"cause"`
}

// LastDocumentFailure returns the outcome of the latest fetch, if that failed within a week, or else nil.
func LastDocumentFailure(ctx context.Context, db *store.Store) (*DocumentFailure, error) {
	encoded, err := db.Secret(ctx, documentFailureSecret)
	if err != nil {
		return nil, ignoreGone(err)
	}
	var failure DocumentFailure
	if err := json.Unmarshal([]byte(encoded), &failure); err != nil {
		return nil, err
	}
	if time.Since(failure.At) > documentFailureLifetime {
		return nil, nil
	}
	return &failure, nil
}

// recordFetch leaves its outcome for the doctor, which has no document of its own to try.
func (s *Server) recordFetch(ctx context.Context, id string, cause error) {
	var failure DocumentFailure
	if cause != nil {
		failure = DocumentFailure{At: s.now(), Host: Publisher(id), Cause: cause.Error()}
		s.log.WarnContext(ctx, "cannot read a client's metadata document", "error", cause, "advice", DocumentAdvice)
	}
	encoded, _ := json.Marshal(failure) // it always encodes
	if err := s.db.SetSecret(ctx, documentFailureSecret, string(encoded)); err != nil {
		s.log.WarnContext(ctx, "cannot record the fetch of a metadata document", "error", err)
	}
}
