package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/mailknock/mailknock/internal/store"
)

const (
	invitationLifetime = 7 * day
	// On a database that nodes share, each start prints a sign-in link and no one
	// could tell which is the newest. So there they expire, and end no other.
	sharedLinkLifetime = day
	untilReplaced      = 100 * year

	urlSecret = "public-url"
)

// Member is the owner, or a person whom the owner has invited.
type Member = store.Member

var owner = Member{ID: Owner.ID, Name: Owner.Name}

// Team manages members, and makes the links that let people in. It needs no
// running server, and of its settings only the database.
type Team struct {
	db   *store.Store
	site Site
	now  func() time.Time
}

// OpenTeam returns the team in db. Its links lead to the public URL or, without
// one, to where a server last ran on db, or else to the listener.
func OpenTeam(ctx context.Context, db *store.Store, listen, publicURL string) (Team, error) {
	lastURL, err := db.Secret(ctx, urlSecret)
	if ignoreGone(err) != nil {
		return Team{}, err
	}
	site, err := SiteOf(listen, cmp.Or(publicURL, lastURL))
	return Team{db, site, time.Now}, err
}

// Team returns the server's team.
func (s *Server) Team() Team { return Team{s.db, s.site, s.now} }

// RecordSettings is for a server that is about to serve. It leaves in the database
// what the links of [OpenTeam] depend on.
func (s *Server) RecordSettings(ctx context.Context) error {
	if err := s.db.SetSecret(ctx, urlSecret, s.site.URL()); err != nil {
		return err
	}
	return s.recordPassphrase(ctx)
}

// SignInLink makes a link that signs a browser in as the owner. It ends the link
// made before it, unless nodes share the database.
func (t Team) SignInLink(ctx context.Context) (string, error) {
	token, lifetime := rand.Text(), sharedLinkLifetime
	if !t.db.Shared() {
		lifetime = untilReplaced
		if err := t.db.EndOwnerLinks(ctx); err != nil {
			return "", err
		}
	}
	if err := t.db.AddOwnerLink(ctx, t.link(token, lifetime)); err != nil {
		return "", err
	}
	return t.site.URL() + "/signin?token=" + token, nil
}

// Invitation is a link that signs one browser in as a member.
type Invitation struct {
	Member Member
	URL    string
	local  bool
}

// Notes are what the owner should know before sending the link.
func (i Invitation) Notes() []string {
	notes := []string{"It signs in one browser, within 7 days, and ends any earlier link of theirs."}
	if i.Member.Joined.IsZero() {
		notes = append(notes, "Their checks use this server's history, so they can learn whether an address bounced or opted out.")
	} else {
		notes = append(notes, "They are already a member, so it opens the lists that they have.")
	}
	if i.local {
		notes = append(notes, "It opens only on the server's own machine. For a teammate elsewhere, start the server with MAILKNOCK_PUBLIC_URL, and invite them again.")
	}
	return notes
}

// Invite makes an invitation for the member of that name, who is added if need be.
// It ends their last one. An unfit name gives a *UserError.
func (t Team) Invite(ctx context.Context, name string) (Invitation, error) {
	return t.InviteFrom(ctx, name, rand.Text())
}

// InviteFrom is Invite with a [Server.FormSecret]. Asked again, it returns the same link.
func (t Team) InviteFrom(ctx context.Context, name, secret string) (Invitation, error) {
	name, err := typedName("member", name)
	if err != nil {
		return Invitation{}, err
	}
	err = t.db.AddInvitation(ctx, Member{ID: rand.Text(), Name: name, Created: t.now()}, t.link(secret, invitationLifetime))
	if errors.Is(err, store.ErrNotFound) {
		return Invitation{}, badRequest("invalid_request", "that name is the owner's: choose another")
	}
	if err != nil && !errors.Is(err, store.ErrIssued) {
		return Invitation{}, err
	}
	member, err := t.db.MemberOfLink(ctx, hash(secret), t.now())
	if errors.Is(err, store.ErrNotFound) {
		return Invitation{}, badRequest("invalid_request", "the link that this form made has been used or has ended: make a new one if you need it")
	}
	return Invitation{member, t.site.URL() + "/join?token=" + secret, t.site.loopback}, err
}

func (t Team) link(token string, lifetime time.Duration) store.Link {
	return store.Link{Hash: hash(token), Created: t.now(), Expires: t.now().Add(lifetime)}
}

// Members returns all but the owner, by name.
func (t Team) Members(ctx context.Context) ([]Member, error) { return t.db.Members(ctx) }

// Remove ends all of a member's access: their browsers, clients and invitation.
func (t Team) Remove(ctx context.Context, id string) error {
	return ignoreGone(t.db.RemoveMember(ctx, id))
}
