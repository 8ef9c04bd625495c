package sheet

import (
	"strings"
	"testing"
)

func TestOpenText(t *testing.T) {
	const two, twoBare = "2:a@x.com 3:b@y.com", "1:a@x.com 2:b@y.com"
	for name, c := range map[string]struct{ file, want string }{
		"comma":                       {"name,email\nAnn,a@x.com\nBen,b@y.com\n", two},
		"semicolon":                   {"id;email\n1,5;a@x.com\n2,5;b@y.com\n", two},
		"tab":                         {"who\tto\nLee, Ann\ta@x.com\nCosta, Ben\tb@y.com", two},
		"bar":                         {"id|to\n1|a@x.com\n2|b@y.com", two},
		"sep line":                    {"sep=:\r\nid:to\r\n1:a@x.com\r\n2:b@y.com", two},
		"bare CR":                     {"email\ra@x.com\rb@y.com\r", two},
		"doubled CR":                  {"email\r\r\na@x.com\r\r\nb@y.com\r\r\n\x1a", two},
		"mark":                        {"\ufeff\"email\",id\na@x.com,1\nb@y.com,2", two},
		"UTF-16":                      {"\xff\xfea\x00@\x00x\x00.\x00d\x00e\x00\n\x00", "1:a@x.de"},
		"plain":                       {"a@x.com\nb@y.com", twoBare},
		"from a chat":                 {"```csv\na@x.com\nb@y.com\n```\n", two},
		"no header":                   {"1,a@x.com\n2,b@y.com", twoBare},
		"trailing semicolons":         {"a@x.com;\nb@y.com;\n", twoBare},
		"first is mistyped":           {"ann.gmail.com\nb@y.com", "1:ann.gmail.com 2:b@y.com"},
		"first is blank":              {"Ann,\nBen,b@y.com", "1:? 2:b@y.com"},
		"first lacks an address":      {"name,contact\nAnn,no email\nBen,b@y.com", "2:no email 3:b@y.com"},
		"late word is no header":      {"a@x.com\nemail\nb@y.com", "1:a@x.com 2:email 3:b@y.com"},
		"email as a value":            {"name,by,contact\nAnn,email,\nBen,post,b@y.com", "2:? 3:b@y.com"},
		"title like a header":         {"Emails\ncontact,name\na@x.com,Ann", "3:a@x.com"},
		"title with a comma":          {"Export, email\nid;to\n1;a@x.com", "3:a@x.com"},
		"several under a lone header": {"email\na@x.com; b@y.com", "2:a@x.com; b@y.com?"},
		"a command, not several":      {"email\n\"a@x.com\nRCPT TO:<b@x.com>\"", "2:a@x.com\nRCPT TO:<b@x.com>"},
		"titles":                      {"Email list, May\n\nname;E-Mail\nAnn;a@x.com\n", "4:a@x.com"},
		"title with an address":       {"By,me@z.com\nid,name,email\n1,Ann,a@x.com\n", "3:a@x.com"},
		"empty rows":                  {"\nid,email\n,\n1,a@x.com\n \n\n2,\n3,b@y.com\n", "4:a@x.com 7:? 8:b@y.com"},
		"ragged":                      {"email,name\na@x.com\nb@y.com,Ben,more\n", two},
		"shifted":                     {"name,email\nAnn,a@x.com\nCosta, Ben,b@y.com\n", "2:a@x.com 3:Ben?"},
		"header again":                {"email\na@x.com\nemail\nb@y.com", "2:a@x.com 3:email? 4:b@y.com"},
		"spaces before quotes":        {"id, name, email\n1, \"Lee, Ann\", a@x.com\n2, Ben, \"b@y.com\" \n", two},
		"cell of two lines":           {"note,email\n\"one\ntwo\",a@x.com\n,b@y.com", two},
		"stray quote":                 {"name,email\n\"Ann,a@x.com\n\"Ben\",b@y.com\n", two},
		"stray quote alone":           {"name,email,firm\n\"Ann,a@x.com,\"Acme\"\nBen,b@y.com,\n", two},
		"stray quotes pair up":        {"name,email\n\"Ann,a@x.com\nBen 6\",b@y.com\n", two},
		"stray quotes, ragged":        {"name,email,city\n\"Ann,a@x.com\nBen 6\",b@y.com,Oslo\n", two},
		"stray quotes, backups":       {"name,email,cc\n\"Ann,a@x.com,c@z.com\nBen 6\",b@y.com,d@z.com\n", two},
		"note between addresses":      {"email,note,cc\na@x.com,\"one\ntwo\",c@z.com\nb@y.com,,", two},
		"note of many addresses":      {"note,email\n\"" + strings.Repeat("c@z.com\n", 30) + "\",a@x.com\n,b@y.com", two},
		"quotes not doubled":          {"name,email\n\"Lee, \"Ann\" Jr\",a@x.com\n\"Ben\" C,b@y.com\n", two},
		"names":                       {"\"Lee, Ann\" <a@x.com>\nb@y.com", "1:\"Lee, Ann\" <a@x.com> 2:b@y.com"},
		"commas in a plain list":      {"a@x.com\nb@gmail,com\nc@x.com, d@x.com\ne@x.com,Eve\nf@x.com\ng@x.com\n", "1:a@x.com 2:b@gmail,com 3:c@x.com, d@x.com? 4:e@x.com 5:f@x.com 6:g@x.com"},
		"several":                     {"email\n\"a@x.com, b@y.com\"\na@x.com; b@y.com\nA <a@x.com> or b@y.com\n", "2:a@x.com, b@y.com? 3:a@x.com; b@y.com? 4:A <a@x.com> or b@y.com?"},
		"malformed, not several":      {"email\n\"lee, ann@x.com\"\n\"a@x.com>\nDATA\nRCPT TO:<b@x.com\"\n", "2:lee, ann@x.com 3:a@x.com>\nDATA\nRCPT TO:<b@x.com"},
		"legacy code page":            {"name,email\nJos\xe9,a@x.com\nJo,jos\xe9@x.com", "2:a@x.com 3:jos\xe9@x.com?"},
		"header beats content":        {"owner,email,email opt-in\no@z.com,a@x.com,yes\no@z.com,b@y.com,no", two},
	} {
		t.Run(name, func(t *testing.T) {
			if got := describe(open(t, c.file, Options{})); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for file, want := range map[string]string{
		"":                                "empty",
		"\n \n":                           "no email addresses",
		"name,city\nAnn,Oslo\n":           "no email addresses",
		"name,email\n":                    `no email addresses in column "email"`,
		"Ann a@x.com\nBen b@y.com\n":      "row 1 has an @",
		"1,2,a@x.com,b@y.com,c@z.com\n":   "all in one row",
		"\xd0\xcf\x11\xe0\xa1\xb1":        ".xls",
		"a\x00@\x00x\x00.\x00d\x00e\x00":  "UTF-16",
		"[\n \"a@x.com\",\n \"b@y.com\"]": "JSON",
	} {
		if err := refusal(t, file, Options{}); !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, want %q in it", file, err, want)
		}
	}
}

func TestALegacyNoBreakSpaceAfterAnAddress(t *testing.T) {
	list := open(t, "Name,Email\nJos\xe9,a@x.com\xa0 \nAl,\xa0lvaro@x.com\nBo,b@x.com\n", Options{})
	expect(t, "rows", describe(list), "2:a@x.com 3:\xa0lvaro@x.com? 4:b@x.com")
	written, _ := write(t, list, Output{})
	expect(t, "the cell is kept", strings.Contains(written, "Jos\xe9,a@x.com\xa0 ,valid,"), true)
}
