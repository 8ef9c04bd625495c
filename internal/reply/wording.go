package reply

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unique"

	"golang.org/x/text/unicode/norm"

	"github.com/mailknock/mailknock/internal/smtp"
)

// Wording is a reply without what varies from one recipient to the next, so
// equal Wordings come from the same rule of a server.
type Wording struct {
	code   int
	status string // the enhanced code without its class: "1.1" of 5.1.1 (RFC 3463)
	words  string // in lower case, without accents, each between spaces
}

// What stands in the words for a thing taken out.
const (
	theRecipient = "RCPT"
	ourName      = "US" // our sender or HELO name
	anIP         = "IP"
	aURL         = "URL"
)

func wordingOf(reply smtp.Reply, said Context) Wording {
	w := Wording{code: reply.Code}
	words := []byte{' '}
	for token := range strings.FieldsFuncSeq(withoutEchoes(reply.Text, said), isSeparator) {
		if namesBlockList(token, said) {
			words = append(words, "dnsbl "...)
			continue
		}
		if strings.Contains(token, "://") || strings.HasPrefix(token, "www.") {
			words = append(words, aURL+" "...)
			continue
		}
		if isIP(strings.TrimPrefix(token, "ipv6:")) {
			words = append(words, anIP+" "...)
			continue
		}
		for part := range strings.FieldsFuncSeq(token, func(c rune) bool { return c == ':' || c == '=' }) {
			part = strings.Trim(part, ".#-!")
			if status, ok := statusOf(part); !ok {
				words = appendWords(words, part, said)
			} else if w.status == "" {
				w.status = status
			}
		}
	}
	w.words = string(words)
	return unique.Make(w).Value() // one is kept for each domain, and most are alike
}

var blockListNames = []string{"spamhaus.", "spamcop.", "sorbs.", "barracudacentral.", "uceprotect.", "abuseat.", "dnsbl", "ipcheck."}

// namesBlockList reports whether a token is the host or URL of a block list, which may be all that a reply says.
func namesBlockList(token string, said Context) bool {
	return !strings.Contains(token, "@") && slices.ContainsFunc(blockListNames, func(name string) bool {
		return strings.Contains(token, name) && !strings.Contains(said.Recipient, name)
	})
}

func isIP(text string) bool {
	if !strings.ContainsAny(text, ".:") {
		return false
	}
	_, err := netip.ParseAddr(text)
	return err == nil
}

func isSeparator(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(`<>()[]{}",;`, c) }

// withoutEchoes keeps an address such as blocked@ or over.quota@ from being read as the server's words.
func withoutEchoes(text string, said Context) string {
	text = strings.ToLower(text)
	if at := strings.LastIndexByte(said.Recipient, '@'); at > 0 {
		local := said.Recipient[:at]
		if !strings.Contains(said.From, said.Recipient) {
			text = strings.ReplaceAll(text, said.Recipient, " "+theRecipient+" ")
		}
		if strings.Contains(text, local) {
			for _, echo := range []string{"<" + local + ">", `"` + local + `"`, "'" + local + "'", "[" + local + "]", "(" + local + ")"} {
				text = strings.ReplaceAll(text, echo, " "+theRecipient+" ")
			}
			if rest, found := strings.CutPrefix(text, local+"..."); found { // Sendmail
				text = theRecipient + " " + rest
			}
		}
	}
	return strings.ReplaceAll(text, "...", " ")
}

func statusOf(part string) (status string, ok bool) {
	class, status, _ := strings.Cut(part, ".")
	if class != "4" && class != "5" {
		return "", false
	}
	subject, detail, _ := strings.Cut(status, ".")
	_, err := strconv.ParseUint(subject+detail, 10, 16)
	return status, err == nil && len(subject) == 1 && detail != ""
}

func appendWords(words []byte, part string, said Context) []byte {
	switch name := strings.Trim(part, "'`"); {
	case name == "":
		return words
	case name == said.Recipient:
		return append(words, theRecipient+" "...)
	case name == said.From, strings.EqualFold(name, said.Helo), isOnlyOurDomain(name, said):
		return append(words, ourName+" "...)
	case strings.Contains(name, "@"):
		return words
	case strings.Contains(name, ".") && !strings.HasPrefix(name, "resolver."): // a host, unless it is Exchange's error name
		if isIP(name) {
			return append(words, anIP+" "...)
		}
		if !strings.ContainsFunc(name, func(c rune) bool { return c > unicode.MaxASCII }) {
			return words
		}
	}
	for word := range strings.FieldsFuncSeq(plain(part), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		if !strings.ContainsFunc(word, unicode.IsDigit) { // else an id or a count
			words = append(append(words, word...), ' ')
		}
	}
	return words
}

// isOnlyOurDomain reports whether name is the sender's domain, and not also the recipient's.
func isOnlyOurDomain(name string, said Context) bool {
	at := "@" + name
	return strings.HasSuffix(said.From, at) && !strings.HasSuffix(said.Recipient, at)
}

// plain drops accents and apostrophes, which servers write or omit as they please.
func plain(text string) string {
	return norm.NFC.String(strings.Map(func(c rune) rune {
		if c == '\'' || c == '’' || c >= 0x300 && c <= 0x36f {
			return -1
		}
		return c
	}, norm.NFD.String(text)))
}

// Policy reports whether the enhanced code is one of security or policy (RFC 3463 §3.8).
func (w Wording) Policy() bool { return strings.HasPrefix(w.status, "7.") }
