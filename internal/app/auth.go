package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mailknock/mailknock/auth"
	"github.com/mailknock/mailknock/internal/store"
)

func (s *Server) openAuth(ctx context.Context) (*auth.Server, error) {
	server, err := auth.New(ctx, auth.Config{
		Store: s.db, Listen: s.Listen, PublicURL: s.PublicURL, Passphrase: s.Passphrase,
		OpenConsent: s.OpenConsent, HasAssets: s.hasAssets, AllowNets: s.SMTPAllowNets, Log: s.Log,
	})
	if err != nil {
		return nil, err
	}
	return server, server.RecordSettings(ctx)
}

// hasAssets reports whether the server has a name to spoil, credit to spend or
// history to give away. The mock uses no credentials, but does answer from history.
func (s *Server) hasAssets(ctx context.Context) (bool, error) {
	credentials := s.SMTPHelo + s.SMTPFrom + s.KickboxKey + s.ZeroBounceKey + s.RemoteToken
	if credentials != "" && !s.Mock {
		return true, nil
	}
	return s.db.HasHistory(ctx)
}

// AllowsOneClick reports whether anyone who reaches the port may approve a client.
func (s *Server) AllowsOneClick(ctx context.Context) (bool, error) {
	atStake, err := s.hasAssets(ctx)
	return !atStake && !s.Auth.HasPassphrase(), err
}

const clientsListed = 20

// ApprovedClients is a paragraph for wherever one click ends, since the clients
// that it let in keep their access. It is empty if there are none.
func (a *App) ApprovedClients(ctx context.Context) string {
	db, err := a.Database.Existing(ctx)
	if errors.Is(err, store.ErrNoDatabase) {
		return ""
	}
	var clients []auth.ConnectedClient
	if err == nil {
		clients, err = auth.OwnersClients(ctx, db)
	}
	if err != nil {
		return fmt.Sprintf("\nThe clients already approved could not be listed: %v\n", err)
	}
	if len(clients) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("\nThese clients are already approved, and keep their access:\n")
	for _, client := range clients[:min(len(clients), clientsListed)] {
		fmt.Fprintf(&text, "  %q, since %s\n", client.Name, client.Created.Format(time.DateOnly))
	}
	if more := len(clients) - clientsListed; more > 0 {
		fmt.Fprintf(&text, "  and %d more\n", more)
	}
	text.WriteString("If one is not yours, revoke it on the console's Connect page, or end them all:\n  mailknock token revoke-clients\n")
	return text.String()
}
