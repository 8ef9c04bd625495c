package auth

import (
	"context"
	"slices"
	"time"

	"github.com/mailknock/mailknock/internal/store"
)

// Client is an OAuth client that the server knows.
type Client = store.Client

// ConnectedClient is a client that has access, through one member.
type ConnectedClient = store.ConnectedClient

// Clients returns the connected clients that a person sees, oldest first.
func (s *Server) Clients(ctx context.Context, viewer Caller) ([]ConnectedClient, error) {
	clients, err := s.db.ConnectedClients(ctx, s.now())
	return slices.DeleteFunc(clients, func(c ConnectedClient) bool { return !viewer.Sees(c.CallerID) }), err
}

// RevokeClient ends the tokens of a client that a person sees. It may ask for consent again.
func (s *Server) RevokeClient(ctx context.Context, viewer Caller, callerID string) error {
	if !viewer.Sees(callerID) {
		return forbidden("That app is not yours.")
	}
	return ignoreGone(s.db.RevokeClient(ctx, callerID))
}

// OwnersClients returns the connected clients that no member approved. Those that
// one click let in are among them, and may be a stranger's.
func OwnersClients(ctx context.Context, db *store.Store) ([]ConnectedClient, error) {
	clients, err := db.ConnectedClients(ctx, time.Now())
	return slices.DeleteFunc(clients, func(c ConnectedClient) bool { return c.MemberID != Owner.ID }), err
}

// RevokeOwnersClients ends the tokens of all [OwnersClients], and returns how many there were.
func RevokeOwnersClients(ctx context.Context, db *store.Store) (int, error) {
	clients, err := OwnersClients(ctx, db)
	if err != nil {
		return 0, err
	}
	for _, client := range clients {
		if err := ignoreGone(db.RevokeClient(ctx, client.CallerID)); err != nil {
			return 0, err
		}
	}
	return len(clients), nil
}
