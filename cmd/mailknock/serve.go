package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mailknock/mailknock/internal/app"
	"github.com/mailknock/mailknock/internal/connect"
)

func serveCommand() *cobra.Command {
	return addVerifierFlags(&cobra.Command{
		Use:   "serve",
		Short: "Serve MCP over HTTP, with its consent page, REST and the console",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := loadConfig(cmd)
			if err != nil {
				return err
			}
			c.MockLog = c.Log.With("program", "mockbackend")
			server, err := app.NewServer(cmd.Context(), c)
			if err != nil {
				return err
			}
			defer server.Close()
			if err := greet(cmd, server); err != nil {
				return err
			}
			return server.Serve(cmd.Context())
		},
	})
}

// greet writes to standard output and not to the log, as the sign-in link is a secret.
func greet(cmd *cobra.Command, server *app.Server) error {
	site := server.Auth.Site()
	console := site.URL()
	if !server.Auth.HasPassphrase() {
		var err error
		if console, err = server.Auth.Team().SignInLink(cmd.Context()); err != nil {
			return err
		}
	}
	text := fmt.Sprintf("mailknock is ready at %s, with %s.\n", site.URL(), server.Setup())
	if notice := server.Verifier.Notice(server.Depth); notice != "" {
		text += notice + "\n"
	}
	oneClick, err := server.AllowsOneClick(cmd.Context())
	if err != nil {
		return err
	}
	if !oneClick {
		text += server.ApprovedClients(cmd.Context())
	}
	text += fmt.Sprintf("\nAdd it to Claude Code, then type /mcp there and approve in the browser:\n\n  %s\n\n", connect.Server{MCPURL: site.MCPURL()}.ClaudeCode())
	text += fmt.Sprintf("Sign in to the console as its owner:\n\n  %s\n\n", console)
	if server.Mock {
		text += fmt.Sprintf("Call the mock backend itself:\n\n  curl '%s/v1/verify?address=alice@example.com'\n\n", server.RemoteURL)
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), text)
	return err
}
