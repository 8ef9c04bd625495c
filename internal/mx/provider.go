package mx

import (
	"cmp"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Landmarks take mail from everyone, so failing to find or reach them is our own fault.
var Landmarks = []string{"gmail.com", "outlook.com"}

// providerDomains names the registered domains of each large provider's mail hosts.
// A provider counts and blocks a sender across all of them.
var providerDomains = map[string][]string{
	"google":     {"google.com", "googlemail.com", "gmail.com"},
	"microsoft":  {"outlook.com", "hotmail.com", "office365.us", "mx.microsoft"},
	"yahoo":      {"yahoodns.net", "yahoo.com", "aol.com"},
	"apple":      {"icloud.com", "apple.com"},
	"gmx":        {"gmx.net", "gmx.com", "web.de", "mail.com"},
	"ionos":      {"ionos.com", "ionos.de", "ionos.co.uk", "ionos.es", "ionos.fr", "1and1.com", "kundenserver.de"},
	"zoho":       {"zoho.com", "zoho.eu", "zoho.in", "zoho.com.au", "zohomail.com"},
	"yandex":     {"yandex.ru", "yandex.net"},
	"proton":     {"protonmail.ch"},
	"fastmail":   {"messagingengine.com"},
	"tencent":    {"qq.com"},
	"netease":    {"netease.com", "163.com"},
	"orange":     {"orange.fr", "wanadoo.fr"},
	"godaddy":    {"secureserver.net"},
	"proofpoint": {"pphosted.com", "ppe-hosted.com", "gpphosted.com"},
	"mimecast":   {"mimecast.com", "mimecast.co.za", "mimecast-offshore.com"},
	"barracuda":  {"barracudanetworks.com"},
	"cisco":      {"iphmx.com"},
}

var providerByDomain = func() map[string]string {
	providers := map[string]string{}
	for provider, domains := range providerDomains {
		for _, domain := range domains {
			providers[domain] = provider
		}
	}
	return providers
}()

// Provider says who runs a mail host: "google", "microsoft" and the like, or else
// the host's registered domain. A name that has none, such as an IP address, is its own provider.
func Provider(hostName string) string {
	name := strings.ToLower(strings.TrimSuffix(hostName, "."))
	domain, err := publicsuffix.EffectiveTLDPlusOne(name)
	if err != nil {
		return name
	}
	return cmp.Or(providerByDomain[domain], domain)
}
