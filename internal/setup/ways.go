package setup

import (
	"context"
	"errors"
	"strings"

	"github.com/mailknock/mailknock/internal/config"
	"github.com/mailknock/mailknock/internal/doctor"
)

const (
	viaHere    = "here"
	viaDomains = "domains"

	offerHere = `  here          From this host. Free, but probing can get its IP address listed,
                so use one that sends no mail that matters.
`
	offerOthers = `  USER@HOST     From a server of yours, over SSH. It needs only sshd and an open
                port 25. The cost is that server, and a risk to its IP address.
  https://HOST  Through another mailknock, with an API key from it. It sees the
                addresses that you check.
  kickbox       Through that company, with its API key. You pay for each
  zerobounce    address, and the addresses are sent to it.
  domains       Not at all. Free, and finds typos and dead domains, but no
                dead mailbox until you import your bounces (mailknock history).
`
)

// choose asks until a way passes its test. One that a flag gave gets one try.
func (c *Conversation) choose(ctx context.Context) (config.Variables, error) {
	question := Question{Text: "Your choice", Flag: "--via", Given: c.Flags.Via, Validate: func(via string) error {
		_, err := c.choiceFor(via)
		return err
	}}
	if c.Flags.Via == "" {
		usable, err := c.offer(ctx)
		if err != nil {
			return nil, err
		}
		if usable {
			question.Default = viaHere
		}
		if saved := c.savedVia(); saved != viaHere && saved != "" {
			question.Default = saved
		}
	}
	for {
		via, err := c.Terminal.Ask(ctx, question)
		if err != nil {
			return nil, err
		}
		choice, _ := c.choiceFor(via)
		err = c.test(ctx, choice)
		if !errors.Is(err, ErrDidNotWork) || c.Flags.Via != "" {
			return choice, err
		}
		c.Terminal.Say("\nThat did not work. Fix it and choose it again, or choose another way.")
	}
}

// offer lists the ways, and reports whether this host is one.
func (c *Conversation) offer(ctx context.Context) (usable bool, _ error) {
	c.Terminal.Say("\nLooking at this host...")
	survey, err := c.survey(ctx, newChoice())
	if err != nil {
		return false, err
	}
	c.here = &survey
	menu := offerOthers
	if survey.Usable() {
		menu = offerHere + menu
	}
	c.Terminal.Say("\nHow should mailboxes be checked?\n\n" + menu)
	return survey.Usable(), nil
}

// choiceFor is the settings of a way, but for those that take more questions.
func (c *Conversation) choiceFor(via string) (config.Variables, error) {
	choice, word := newChoice(), strings.ToLower(via)
	scheme, _, isURL := strings.Cut(word, "://")
	switch {
	case word == viaHere:
	case word == viaDomains:
		choice[depth] = "domain"
	case word == config.Kickbox, word == config.ZeroBounce:
		choice[backends] += "," + word
		return choice, nil
	case isURL && (scheme == "http" || scheme == "https"):
		choice[backends] += "," + config.Remote
		choice[remoteURL] = strings.TrimSuffix(strings.TrimRight(via, "/"), "/mcp")
	case isURL:
		choice[proxy] = via
	case strings.Contains(via, "@"):
		choice[proxy] = "ssh://" + via
	default:
		return nil, errors.New("the choices are here, USER@HOST, https://HOST, kickbox, zerobounce and domains")
	}
	_, err := c.configWith(choice)
	return choice, err
}

// savedVia is the choice of the last run, unless showing it would show a password.
func (c *Conversation) savedVia() string {
	saved := c.Sources.Saved.Variables
	_, second, _ := strings.Cut(saved[backends], ",")
	switch {
	case saved[depth] == "domain":
		return viaDomains
	case strings.HasPrefix(saved[proxy], "ssh://"):
		return saved[proxy]
	case saved[helo] != "":
		return viaHere
	case second == config.Remote && !strings.Contains(saved[remoteURL], "@"):
		return saved[remoteURL]
	case second == config.Kickbox, second == config.ZeroBounce:
		return second
	}
	return ""
}

// test completes a choice, and tries it.
func (c *Conversation) test(ctx context.Context, choice config.Variables) error {
	_, backend, _ := strings.Cut(choice[backends], ",")
	if backend == "" && choice[depth] == "mailbox" {
		return c.testProbes(ctx, choice)
	}
	if backend != "" {
		if err := c.askKey(ctx, choice, backend); err != nil {
			return err
		}
	}
	a, err := c.startApp(choice)
	if err != nil {
		return err
	}
	defer a.Close()
	c.Terminal.Say("\nTesting it...")
	findings := doctor.Examine(ctx, a.BackendChecks(c.own.ASCIIDomain)...)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return c.show(findings...)
}

// askKey offers the key in force. One that was saved for another server is not sent to this one.
func (c *Conversation) askKey(ctx context.Context, choice config.Variables, backend string) (err error) {
	setting := map[string]string{config.Remote: remoteToken, config.Kickbox: kickboxKey, config.ZeroBounce: zeroBounceKey}[backend]
	question := Question{Text: "Its API key", Flag: setting, Secret: true, Default: c.Sources.Merge()[setting]}
	if backend == config.Remote {
		question.Text += ", from `mailknock token create NAME` there"
		if saved := c.Sources.Saved; c.Sources.Origin(setting) == saved.Name && saved.Variables[remoteURL] != choice[remoteURL] {
			question.Default = ""
		}
	}
	choice[setting], err = c.Terminal.Ask(ctx, question)
	return err
}
