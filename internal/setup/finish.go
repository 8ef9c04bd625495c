package setup

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mailknock/mailknock/internal/config"
	"github.com/mailknock/mailknock/verify"
)

// save replaces the earlier choice, and tells what would keep commands from the new one.
func (c *Conversation) save(folder string, choice config.Variables) error {
	changes := config.Variables{}
	for _, name := range decided {
		changes[name] = choice[name]
	}
	if err := config.Save(folder, changes); err != nil {
		return fmt.Errorf("the settings could not be saved: %w", err)
	}
	c.Terminal.Say("\nSaved in " + filepath.Join(folder, config.SavedFile) + ", which only you can read.")
	for _, name := range []string{remoteToken, kickboxKey, zeroBounceKey} {
		if c.Sources.Saved.Variables[name] != "" && choice[name] == "" {
			c.Terminal.Say("The earlier " + name + " is no longer used, and was removed.")
		}
	}
	if c.Sources.Merge()[config.Prefix+"DATA_DIR"] != "" || os.Getenv("XDG_DATA_HOME") != "" {
		c.Terminal.Say("A program that starts elsewhere, such as a desktop app, finds it with\n  " + config.Prefix + "DATA_DIR=" + folder)
	}
	for _, source := range []config.Source{c.Sources.EnvFile, c.Sources.Environment} {
		for _, name := range slices.Sorted(maps.Keys(choice)) {
			if other := strings.TrimSpace(source.Variables[name]); other != "" && other != choice[name] {
				c.Terminal.Say(fmt.Sprintf("%-8s %s in %s overrides this choice. Remove it there.", "WARNING", name, source.Name))
			}
		}
	}
	return nil
}

func (c *Conversation) finish(ctx context.Context, choice config.Variables) error {
	a, err := c.startApp(choice)
	if err != nil {
		return err
	}
	defer a.Close()

	c.Terminal.Say(a.ApprovedClients(ctx) + "\nChecking " + c.own.String() + "...")
	result, err := a.Verifier.Check(ctx, c.own.String(), a.Options())
	if err != nil {
		return fmt.Errorf("the settings are saved, but the check failed: %w", err)
	}
	c.Terminal.Say(fmt.Sprintf("%s (%s): %s", result.Verdict, result.Code, result.Reason))
	if result.SMTPReply != "" && result.Verdict != verify.Valid {
		c.Terminal.Say("The server said: " + result.SMTPReply)
	}
	switch {
	case result.Verdict == verify.Invalid:
		c.Terminal.Say("\nIf you mistyped the address, run setup again.")
	case result.Verdict == verify.Unknown:
		c.Terminal.Say("\nThat confirms nothing yet. See any advice above, or the whole dialogue with:\n  mailknock check --explain " + c.own.String())
	case result.Source == verify.SourceMock:
		c.Terminal.Say("\n" + verify.NoticeSimulated)
	default:
		c.Terminal.Say("\nAll set. A mailknock that is running needs a restart.")
		return nil
	}
	return ErrDidNotWork
}
