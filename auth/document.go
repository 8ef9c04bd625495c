package auth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"code.dny.dev/ssrf"

	"github.com/mailknock/mailknock/internal/store"
)

// A client may give the URL of a metadata document as its id, and not register
// (draft-ietf-oauth-client-id-metadata-document). Strangers choose that URL.
const (
	maxDocumentBytes = 16 << 10
	documentTimeout  = 5 * time.Second
	documentLifetime = 10 * time.Minute
)

var allFetches = store.Throttle{Name: "fetch", Burst: 120, Every: 100 * time.Millisecond}

// offersDocuments is false on loopback, where the server may well be offline: a
// client that picks a document never falls back to registering.
func (s *Server) offersDocuments() bool { return s.site.secure() && !s.site.loopback }

func isDocumentURL(clientID string) bool { return strings.HasPrefix(clientID, "https://") }

// Publisher is the host that a client's metadata document came from, or "". Unlike
// the client's name, it is proven.
func Publisher(clientID string) string {
	u, err := url.Parse(clientID)
	if err != nil {
		return ""
	}
	return u.Host
}

// askingClient returns the client behind an authorization request, or store.ErrNotFound.
func (s *Server) askingClient(r *http.Request, id string) (Client, error) {
	if !isDocumentURL(id) {
		return s.db.Client(r.Context(), id)
	}
	if !s.offersDocuments() {
		return Client{}, store.ErrNotFound
	}
	if !isSoundDocumentURL(id) {
		return Client{}, badRequest("invalid_client", "The app’s client_id must be an https:// URL in ASCII, with a path, and with no user name, fragment or dot segment.")
	}
	known, err := s.db.Client(r.Context(), id)
	if ignoreGone(err) != nil || s.now().Sub(known.Created) < documentLifetime {
		return known, err
	}
	if err := s.throttle(r.Context(), "new apps", registrationThrottle(r), allFetches); err != nil {
		return Client{}, err
	}
	metadata, err := s.fetchDocument(r.Context(), id)
	if err != nil {
		return Client{}, badRequest("invalid_client", fmt.Sprintf("The app describes itself at %s, but %v.", id, err))
	}
	client, err := s.addClient(r.Context(), id, metadata)
	client.Approved = known.Approved
	return client, err
}

func isSoundDocumentURL(id string) bool {
	u, err := url.Parse(id)
	if err != nil || checkRedirect(id) != nil {
		return false
	}
	segments := strings.Split(u.Path, "/")
	return u.Path != "" && !slices.Contains(segments, ".") && !slices.Contains(segments, "..")
}

// fetchDocument gives errors that a stranger may read.
func (s *Server) fetchDocument(ctx context.Context, id string) (clientMetadata, error) {
	var metadata clientMetadata
	status, body, err := s.download(ctx, id)
	s.recordFetch(ctx, id, err)
	switch {
	case err != nil: // its text would tell what is on our network
		return metadata, errors.New("this server cannot read that: it must be at a public address, with a valid certificate, and answer within 5 seconds. " + DocumentAdvice)
	case status != http.StatusOK:
		return metadata, fmt.Errorf("that answers with status %d", status)
	case len(body) > maxDocumentBytes:
		return metadata, fmt.Errorf("that is larger than %d KiB", maxDocumentBytes>>10)
	case json.Unmarshal(body, &metadata) != nil:
		return metadata, errors.New("that is not a JSON object of client metadata")
	case metadata.ID != id:
		return metadata, errors.New("the client_id there is another")
	}
	return metadata, metadata.check()
}

func (s *Server) download(ctx context.Context, address string) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "mailknock")
	response, err := s.documents.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxDocumentBytes+1))
	return response.StatusCode, body, err
}

// newDocumentClient checks each address as it is dialled, so that no answer from
// DNS can lead into the operator's network. It follows no redirect and uses no proxy.
func newDocumentClient(allowed []netip.Prefix) *http.Client {
	public := ssrf.New(ssrf.WithAnyPort())
	guard := func(network, address string, conn syscall.RawConn) error {
		to, _ := netip.ParseAddrPort(address) // one that is faulty is in no prefix
		if slices.ContainsFunc(allowed, func(p netip.Prefix) bool { return p.Contains(to.Addr()) }) {
			return nil
		}
		return public.Safe(network, address, conn)
	}
	return &http.Client{
		Timeout:       documentTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:            (&net.Dialer{Control: guard, Timeout: documentTimeout}).DialContext,
			TLSHandshakeTimeout:    documentTimeout,
			MaxResponseHeaderBytes: maxDocumentBytes,
			DisableKeepAlives:      true,
		},
	}
}
