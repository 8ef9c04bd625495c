// Package server is the map of mailknock's HTTP side: every route, and what guards it.
// It also has what REST and the console share, which package app hands to them:
// [ReadUpload], [SendDownload] and [StatusOf].
package server

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"github.com/mailknock/mailknock/auth"
	"github.com/mailknock/mailknock/web"
)

const (
	maxFormBytes = 32 << 10
	maxMCPBytes  = 1 << 20
)

// Config is the parts that the router leads to.
type Config struct {
	Auth    *auth.Server
	Pages   *web.Pages
	Console *web.Console
	MCP     http.Handler
	// API serves /v1/* and /openapi.json by their full paths, and bounds its own bodies.
	API http.Handler
	// Ready fails while the database does.
	Ready   func(context.Context) error
	Shedder *Shedder     // the default sheds nothing
	Log     *slog.Logger // the default is slog.Default
}

// New returns the router.
func New(c Config) http.Handler {
	log, site := WithRequestIDs(cmp.Or(c.Log, slog.Default())), c.Auth.Site()
	// Two pools, so that strangers cannot crowd out those with a token.
	shedder := cmp.Or(c.Shedder, &Shedder{})
	shedAnyone, shedCallers := shedder.pool(), shedder.pool()
	router := chi.NewRouter()
	router.Use(observe(log), protectiveHeaders, middleware.GetHead)

	// Load balancers and container health checks call under any name.
	router.Get("/healthz", alive)
	router.Get("/readyz", ready(c.Ready, log))

	// Programs. They send no cookie, so pages on the user's own machine may call too.
	programs := router.With(checkHost(site), allowCORS(site))

	oauth := programs.With(shedAnyone, limitBody(maxFormBytes))
	handle(oauth, http.MethodGet, "/.well-known/oauth-protected-resource", c.Auth.ResourceMetadata)
	handle(oauth, http.MethodGet, "/.well-known/oauth-protected-resource/mcp", c.Auth.ResourceMetadata)
	handle(oauth, http.MethodGet, "/.well-known/oauth-protected-resource/mcp/", c.Auth.ResourceMetadata)
	handle(oauth, http.MethodGet, "/.well-known/oauth-authorization-server", c.Auth.Metadata)
	handle(oauth, http.MethodPost, "/register", c.Auth.Register)
	handle(oauth, http.MethodPost, "/token", c.Auth.Token)
	handle(oauth, http.MethodPost, "/revoke", c.Auth.Revoke)
	programs.Handle("/openapi.json", c.API)
	programs.Post("/", func(w http.ResponseWriter, _ *http.Request) { // a client that was given the URL without its path
		http.Error(w, "MCP is at "+site.MCPURL(), http.StatusNotFound)
	})

	// Callers: programs with an access token or an API key.
	callers := programs.With(c.Auth.RequireBearer, shedCallers)
	withJSON := callers.With(queueLargeBodies())
	agents := withJSON.With(limitBody(maxMCPBytes), middleware.SetHeader("X-Accel-Buffering", "no")) // or nginx holds progress back
	agents.Handle("/mcp", c.MCP)
	agents.Handle("/mcp/", c.MCP)
	withJSON.Handle("/v1/*", c.API)
	callers.Method(http.MethodPost, "/v1/lists", c.API) // uploads have slots of their own

	// People. Their browsers send cookies, so only our own pages may call.
	browsers := router.With(checkHost(site), sameOrigin(site), shedAnyone)
	people := browsers.With(limitBody(maxFormBytes))
	people.Get("/", c.Pages.Home)
	people.Get("/authorize", c.Pages.Consent)
	people.Post("/authorize", c.Pages.Decide)
	people.Get("/signin", c.Pages.SignInForm)
	people.Post("/signin", c.Pages.SignIn)
	people.Get("/join", c.Pages.Invitation)
	people.Post("/join", c.Pages.Join)
	people.Get("/static/{file}", c.Pages.Static)

	// Whoever holds an agent's link. It is a secret, so only its route is logged.
	people.Get("/upload/{token}", c.Console.LinkForm)
	browsers.Post("/upload/{token}", c.Console.LinkUpload) // it bounds its own body
	browsers.Put("/upload/{token}", c.Console.LinkUpload)  // so that curl -T is told what to send
	people.Get("/upload/sent", c.Pages.Sent)
	people.Get("/download/{token}", c.Console.LinkDownload)

	// The owner and the members.
	const console = "/console/{secret}" // see auth.Server.ConsolePath
	team := people.With(c.Console.RequireMember)
	team.Get("/console", c.Console.Enter)
	team.Get("/console/", c.Console.Enter)
	team.Get(console, c.Console.Enter)
	team.Get(console+"/", c.Console.CheckForm)
	team.Post(console+"/", c.Console.Check)
	team.Get(console+"/lists", c.Console.Lists)
	browsers.With(c.Console.RequireMember).Post(console+"/lists", c.Console.Upload) // it bounds its own body
	team.Get(console+"/lists/{id}", c.Console.List)
	team.Get(console+"/lists/{id}/download", c.Console.Download)
	team.Post(console+"/lists/{id}", c.Console.CheckAnother)
	team.Post(console+"/lists/{id}/recheck", c.Console.Recheck)
	team.Post(console+"/lists/delete", c.Console.DeleteList)
	team.Get(console+"/connect", c.Console.Connect)
	team.Get(console+"/authorize", c.Pages.Consent)
	team.Post(console+"/authorize", c.Pages.Decide)
	team.Post(console+"/clients/revoke", c.Console.RevokeClient)
	team.Post(console+"/signout", c.Pages.SignOut)

	// The owner alone.
	owner := people.With(c.Console.RequireOwner)
	owner.Post(console+"/connect", c.Console.CreateKey)
	owner.Post(console+"/keys/revoke", c.Console.RevokeKey)
	owner.Get(console+"/members", c.Console.Connect)
	owner.Post(console+"/members", c.Console.Invite)
	owner.Post(console+"/members/remove", c.Console.RemoveMember)
	owner.Get(console+"/history", c.Console.History)
	browsers.With(c.Console.RequireOwner).Post(console+"/history", c.Console.Import) // it bounds its own body
	owner.Post(console+"/history/undo", c.Console.UndoImport)
	owner.Post(console+"/history/address", c.Console.LookUp)
	owner.Post(console+"/history/forget", c.Console.Forget)
	owner.Get(console+"/status", c.Console.Status)
	owner.Post(console+"/status", c.Console.Examine)
	owner.Post(console+"/status/resume", c.Console.Resume)

	programs.NotFound(c.Pages.NotFound)
	return router
}

// handle routes one method, and the preflight that a browser sends before it.
func handle(r chi.Router, method, path string, h http.HandlerFunc) {
	r.MethodFunc(method, path, h)
	r.Options(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Allow", method)
		w.WriteHeader(http.StatusNoContent)
	})
}
