package app

import (
	"context"
	"net"
	"net/http"
	"strconv"

	"github.com/mailknock/mailknock/auth"
	"github.com/mailknock/mailknock/internal/api"
	"github.com/mailknock/mailknock/internal/config"
	"github.com/mailknock/mailknock/internal/listen"
	"github.com/mailknock/mailknock/internal/lists"
	"github.com/mailknock/mailknock/internal/server"
	"github.com/mailknock/mailknock/mcp"
	"github.com/mailknock/mailknock/web"
)

// Server is an App with its interfaces, bound to its port. Close it when done.
type Server struct {
	*App
	Auth *auth.Server

	listener net.Listener
	router   http.Handler
}

// NewServer takes the port, opens the database, and wires the interfaces.
func NewServer(ctx context.Context, c Config) (*Server, error) {
	s := &Server{App: Prepare(c)}
	for _, step := range []func(context.Context) error{s.bind, s.openState, s.wireInterfaces} {
		if err := step(ctx); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

// Serve answers until ctx ends, and then lets the requests under way finish.
func (s *Server) Serve(ctx context.Context) error {
	return listen.Serve(ctx, s.listener, s.router, s.LongestRequest(), s.Log)
}

func (s *Server) bind(context.Context) (err error) {
	if s.listener, err = listen.Open(config.Prefix+"LISTEN", s.Listen); err != nil {
		return err
	}
	s.onClose(func() { _ = s.listener.Close() })
	host, _, _ := net.SplitHostPort(s.Listen)
	s.Listen = net.JoinHostPort(host, strconv.Itoa(s.listener.Addr().(*net.TCPAddr).Port)) // in place of port 0
	if s.MetricsListen == "" {
		return nil
	}
	return s.serveMetrics()
}

func (s *Server) openState(ctx context.Context) (err error) {
	if s.db, err = s.Database.Open(ctx); err != nil {
		return err
	}
	if s.Auth, err = s.openAuth(ctx); err != nil || s.RedisURL == "" {
		return err
	}
	return s.joinRedis(ctx)
}

func (s *Server) wireInterfaces(ctx context.Context) error {
	connection, err := s.Connection()
	if err != nil {
		return err
	}
	if err := s.startVerifier(); err != nil {
		return err
	}
	jobs, err := lists.NewJobs(ctx, lists.Config{Engine: s.Lists, HasAccess: s.db.HasAccess, Retention: s.ListRetention, Log: s.Log})
	if err != nil {
		return err
	}
	s.inBackground(jobs.Run)
	s.inBackground(allowGarbage)
	s.inBackground(s.Memory.KeepErasing)

	policy := s.Service().WithJobs(jobs)
	pages := web.New(web.Config{Auth: s.Auth, Log: s.Log})
	shedder := &server.Shedder{Limit: s.MaxRequests}
	s.router = server.New(server.Config{
		Auth:  s.Auth,
		Pages: pages,
		Console: web.NewConsole(pages, web.ConsoleConfig{
			Service: policy, Keys: auth.NewKeys(s.db), Connection: connection, Setup: s.Setup(), Version: s.Version,
			Examine: s.Examine, Providers: s.Providers, Resume: s.ResumeProvider, GreylistWait: s.GreylistWait,
			ReadUpload: server.ReadUpload, SendDownload: server.SendDownload, StatusOf: server.StatusOf,
		}),
		MCP: mcp.NewHandler(mcp.Config{Service: policy, Auth: s.Auth, Version: s.Version, Log: s.Log}),
		API: api.New(api.Config{
			Service: policy, Version: s.Version,
			ReadUpload: server.ReadUpload, SendDownload: server.SendDownload, StatusOf: server.StatusOf,
		}),
		Ready:   s.db.Ping,
		Shedder: shedder,
		Log:     s.Log,
	})
	if s.metrics != nil {
		s.watch(jobs, shedder)
	}
	return nil
}
