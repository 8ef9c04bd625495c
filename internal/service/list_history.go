package service

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/mailknock/mailknock/internal/lists"
	"github.com/mailknock/mailknock/internal/store"
	"github.com/mailknock/mailknock/verify"
)

// recountKey is a finished list under one version of the history.
type recountKey struct {
	listID  string
	version int64
}

// newRecounts spares each page of a list a pass over all of its rows.
func newRecounts() *otter.Cache[recountKey, *lists.Counts] {
	return otter.Must(&otter.Options[recountKey, *lists.Counts]{
		MaximumSize:      MaxLists,
		ExpiryCalculator: otter.ExpiryWriting[recountKey, *lists.Counts](time.Minute), // events age, and later checks outweigh them
	})
}

func (s *Service) historyState(ctx context.Context) (store.MemoryState, error) {
	if s.config.Memory == nil {
		return store.MemoryState{}, nil
	}
	return s.config.Memory.State(ctx)
}

// dependsOn reports whether history, or its undoing, may have changed what is ready to send.
func (l *List) dependsOn(history store.MemoryState) bool {
	return l.SendReady != nil && (history.HasHistory || l.Summary.Sources[verify.SourceHistory] > 0)
}

// noteHistory is for a list that is not counted again.
func (l *List) noteHistory(history store.MemoryState) {
	if l.dependsOn(history) {
		l.Message = sentences(l.Message, "These counts are as of the check. The download that is ready to send goes by today's history, and may differ.")
	}
}

// describeToday keeps a finished list's SendReady in step with its download, which follows the history.
func (s *Service) describeToday(ctx context.Context, stored lists.List) (List, error) {
	list := s.describe(ctx, stored)
	history, err := s.historyState(ctx)
	if err != nil || !list.dependsOn(history) {
		return list, err
	}
	key := recountKey{list.ID, history.Version}
	counts, found := s.recounts.GetIfPresent(key)
	if !found {
		counts, err = s.jobs.Recount(ctx, &stored)
		if counts == nil {
			list.noteHistory(history)
			return list, err
		}
		s.recounts.Set(key, counts)
	}
	list.SendReady = counts.SendReady()
	list.Undone = counts.Distinct[verify.BackendUnavailable] > list.Counts.Distinct[verify.BackendUnavailable]
	return list, nil
}
