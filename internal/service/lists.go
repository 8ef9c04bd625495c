package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"unicode"

	"github.com/mailknock/mailknock/auth"
	"github.com/mailknock/mailknock/internal/lists"
	"github.com/mailknock/mailknock/internal/sheet"
	"github.com/mailknock/mailknock/verify"
)

// The limits of list jobs.
const (
	MaxLists = 1000 // that one call returns

	// listCharge is what starting a list of any size costs of the rate limit. Its
	// rows are not charged: they yield to single checks, and take turns with other lists.
	listCharge  = 100
	maxNameSize = 200
)

// ErrNoList is also the answer about another caller's list. Besides it, the list
// methods return a [*lists.UserError], a [*verify.BusyError], [lists.ErrDiskFull],
// [ErrInternal] or ctx's own error. All are fit to show to the caller.
var ErrNoList = errors.New("no such list")

// AsOwner makes the owner the caller, who sees everyone's lists. It is for a
// request whose sign-in has been checked.
func AsOwner(ctx context.Context) context.Context { return auth.WithCaller(ctx, auth.Owner) }

// ListOptions is what a caller may say about a new list.
type ListOptions struct {
	Name string // the file's name, or any label
	sheet.Options
	Depth verify.Depth
}

// Upload is a file that has arrived. Close it when done.
type Upload struct {
	file    *lists.Upload
	release func()
}

// Close erases the file, and frees its slot.
func (u *Upload) Close() {
	u.file.Close()
	u.release()
}

// Receive takes in a file for [Service.StartUpload]. It calls open only once the
// caller has a slot, and takes its error for the caller's fault.
func (s *Service) Receive(ctx context.Context, open func() (io.Reader, error)) (_ *Upload, err error) {
	if err := s.admit(ctx, listCharge); err != nil {
		return nil, err
	}
	release, err := acquire(ctx, s.slots.uploads)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			release()
		}
	}()
	defer s.Recover(ctx, &err)
	from, err := open()
	if err != nil {
		return nil, &lists.UserError{Cause: err}
	}
	file, err := s.jobs.Receive(from)
	if err != nil {
		return nil, s.listError(ctx, err)
	}
	return &Upload{file, release}, nil
}

// StartUpload starts a list job. If it fails, nothing is kept.
func (s *Service) StartUpload(ctx context.Context, upload *Upload, options ListOptions) (List, error) {
	return s.startJob(ctx, func(caller auth.Caller) (lists.List, error) {
		return s.jobs.Start(ctx, caller.ID, upload.file, lists.Spec{
			Name: cleanName(options.Name), CallerName: caller.Name, Column: options.Column, Sheet: options.Sheet,
			Depth: s.within(verify.Options{Depth: options.Depth}).Depth,
		})
	})
}

func (s *Service) startJob(ctx context.Context, start func(auth.Caller) (lists.List, error)) (_ List, err error) {
	defer s.Recover(ctx, &err)
	release, err := s.slots.acquireReading(ctx)
	if err != nil {
		return List{}, err
	}
	defer release()
	caller := auth.CallerFrom(ctx)
	list, err := start(caller)
	if err != nil {
		return List{}, s.listError(ctx, err)
	}
	s.config.Log.InfoContext(ctx, "list started", "list", list.ID, "caller", caller.ID, "rows", list.Total)
	return s.describe(ctx, list), nil
}

// StartAddresses starts a list job with one row for each address.
func (s *Service) StartAddresses(ctx context.Context, addresses []string, name string, depth verify.Depth) (List, error) {
	upload, err := s.Receive(ctx, func() (io.Reader, error) {
		var file bytes.Buffer
		return &file, sheet.WriteAddresses(&file, addresses)
	})
	if err != nil {
		return List{}, err
	}
	defer upload.Close()
	return s.StartUpload(ctx, upload, ListOptions{Name: name, Depth: depth})
}

// Lists returns the latest lists that the caller sees, newest first.
func (s *Service) Lists(ctx context.Context) ([]List, error) {
	var found []lists.List
	var err error
	if caller := auth.CallerFrom(ctx); caller.IsOwner() {
		found, err = s.jobs.All(ctx, MaxLists)
	} else {
		found, err = s.jobs.Of(ctx, caller.ID, MaxLists)
	}
	if err != nil {
		return nil, s.listError(ctx, err)
	}
	history, err := s.historyState(ctx)
	if err != nil {
		return nil, s.listError(ctx, err)
	}
	described := make([]List, len(found))
	for i, list := range found {
		described[i] = s.describe(ctx, list)
		described[i].noteHistory(history)
	}
	return described, nil
}

// List returns one list.
func (s *Service) List(ctx context.Context, id string) (List, error) {
	list, err := s.ownedList(ctx, id)
	if err != nil {
		return List{}, err
	}
	if err := s.jobs.Count(ctx, &list); err != nil {
		return List{}, s.listError(ctx, err)
	}
	described, err := s.describeToday(ctx, list)
	return described, s.listError(ctx, err)
}

// DeleteList cancels a list and erases its addresses.
func (s *Service) DeleteList(ctx context.Context, id string) error {
	if _, err := s.ownedList(ctx, id); err != nil {
		return err
	}
	return s.listError(ctx, s.jobs.Delete(ctx, id))
}

// ownedList is the one way to a list by its id.
func (s *Service) ownedList(ctx context.Context, id string) (lists.List, error) {
	if id != cleanName(id) { // PostgreSQL would call such text an error
		return lists.List{}, ErrNoList
	}
	list, err := s.jobs.Get(ctx, id)
	if err == nil && !auth.CallerFrom(ctx).Sees(list.CallerID) {
		return lists.List{}, ErrNoList
	}
	return list, s.listError(ctx, err)
}

func (s *Service) listError(ctx context.Context, err error) error {
	_, refused := errors.AsType[*lists.UserError](err)
	switch {
	case refused:
		return err
	case errors.Is(err, lists.ErrNotFound):
		return ErrNoList
	case errors.Is(err, lists.ErrDiskFull):
		s.config.Log.ErrorContext(ctx, "the disk is full")
		return lists.ErrDiskFull
	}
	return s.PublicError(ctx, err)
}

// cleanName leaves short, printable UTF-8.
func cleanName(name string) string {
	name = strings.ToValidUTF8(name[:min(len(name), maxNameSize)], "")
	name = strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return -1
		}
		return r
	}, name)
	return cmp.Or(strings.TrimSpace(name), "addresses")
}
