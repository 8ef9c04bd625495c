package service

import (
	"context"
	"time"
)

// listPollInterval is how often a waiting call reads its list, which any node may be working on.
const listPollInterval = 500 * time.Millisecond

// AwaitList returns when a list has ended or the wait is over, and tells of its progress until then.
func (s *Service) AwaitList(ctx context.Context, id string, wait time.Duration, progress func(done, total int)) error {
	for deadline := time.Now().Add(wait); time.Now().Before(deadline); {
		list, err := s.ownedList(ctx, id)
		if err != nil || !list.Active() {
			return err
		}
		progress(list.Summary.Total, list.Total)
		select {
		case <-time.After(listPollInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
