package web

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/mailknock/mailknock/auth"
	"github.com/mailknock/mailknock/internal/connect"
	"github.com/mailknock/mailknock/internal/doctor"
	"github.com/mailknock/mailknock/internal/service"
	"github.com/mailknock/mailknock/verify/live"
)

// ConsoleConfig is what the console shows and works on.
type ConsoleConfig struct {
	Service      *service.Service
	Keys         auth.Keys
	Connection   connect.Server
	Examine      func(context.Context) []doctor.Finding
	Providers    func(context.Context) ([]live.Provider, error)
	Resume       func(ctx context.Context, provider string) (live.Provider, error)
	GreylistWait time.Duration
	Setup        string // the backends and depth, in words
	Version      string

	// These are package server's.
	ReadUpload   func(w http.ResponseWriter, r *http.Request, s *service.Service, fields ...string) (*service.Upload, url.Values, error)
	SendDownload func(http.ResponseWriter, *http.Request, *service.Download)
	StatusOf     func(error) int
}

// Console has a handler for each page and form behind sign-in: console_check.go,
// console_lists.go, console_history.go, console_connect.go and console_status.go are its tabs.
// Each handler must be behind [Console.RequireMember] or [Console.RequireOwner].
type Console struct {
	pages  *Pages
	config ConsoleConfig
}

// NewConsole returns the console that the pages' sign-in leads to.
func NewConsole(pages *Pages, config ConsoleConfig) *Console { return &Console{pages, config} }

// frame is what every page of the console shows around its own part.
type frame struct {
	Viewer auth.Caller
	Root   string // the path of the viewer's console
	Tab    string
	Notice string
}

func (c *Console) frame(r *http.Request, tab string) frame {
	return frame{auth.CallerFrom(r.Context()), c.root(r), tab, c.config.Service.Notice()}
}

func (c *Console) root(r *http.Request) string {
	return c.pages.auth.ConsolePath(auth.CallerFrom(r.Context()).ID)
}

func newConsolePage[View any](names ...string) page[View] {
	all := []string{"console/frame.html", "console/parts.html"}
	for _, name := range names {
		all = append(all, "console/"+name)
	}
	return newPage[View](scriptPolicy, all...)
}

// goTo ends a form at a page of the console, unless there is an error to show.
func (c *Console) goTo(w http.ResponseWriter, r *http.Request, page string, err error) {
	c.pages.goTo(w, r, c.root(r)+page, err)
}

// fail shows an error of the service's, all of which are fit to be shown.
func (c *Console) fail(w http.ResponseWriter, err error) {
	errorPage.render(w, c.config.StatusOf(err), errorView{"That did not work", sentence(err.Error())})
}
