package spans

import (
	"strings"
	"testing"
)

// The details are made up, or are the ones that their issuers publish as examples.
func TestContactDetailsAreMaskedAndComeBack(t *testing.T) {
	for mask, details := range map[string][]string{
		maskEmail: {"keeper@example.org", "first.last+tag@mail.example.co.uk", "12345678@example.com", "josé.müller@example.org", "o'brien@example.org", "иван@пример.рф"},
		maskPhone: {
			"+44 7700 900123", "+44 (0)20 7946 0123", "+12025550123", "(202) 555-0123", "202.555.0123", "555-0123", "07700900123", "030 / 1234567",
			"06 39 98 12 34", "138-0013-8000", "+91 98765 43210", "612 345 678", "２０２-５５５-０１２３", "202  555  0123", "202—555—0123", "2 0 2 5 5 5 0 1 2 3",
		},
		maskCard:    {"4111 1111 1111 1111", "5555-5555-5555-4444", "378282246310005"},
		maskAccount: {"GB82 WEST 1234 5698 7654 32", "DE89370400440532013000", "gb82 west 1234 5698 7654 32"},
		maskNumber:  {"31926819", "13800138000", "123456789012345678901234"},
		maskKey: {
			"sk-" + strings.Repeat("proj", 6), "ghp_" + strings.Repeat("a1B", 12), "AKIA" + "IOSFODNN7EXAMPLE", "eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln",
			"9f86d081884c7d659a2feaa0c55ad015", "123e4567-e89b-12d3-a456-426614174000",
		},
	} {
		for _, detail := range details {
			for _, frame := range []string{"Use %, please.", "%", "It is (%).", "请用%联系。"} {
				text, want := strings.Replace(frame, "%", detail, 1), strings.Replace(frame, "%", mask, 1)
				if m := Mask(text); m.Text != want || Mask(want).Text != want || m.Restore(want) != text || len(Finder{}.Texts(want)) != 1 {
					t.Errorf("%q became %q", text, m.Text)
				}
			}
		}
	}
	for text, want := range map[string]string{
		"The password is hunter2.":                                     "The password is {key}.",
		"The password for the oven was rye42.":                         "The password for the oven was {key}.",
		`Its PIN code is 4821, and the password's "old rye 7".`:        `Its PIN code is {key}, and the password's "{key}".`,
		"Use pwd rye42, or CVC 737.":                                   "Use pwd {key}, or CVC {key}.",
		"Set OVEN_PASSWORD=rye42 for ftp://baker:rye@example.org now.": "Set OVEN_PASSWORD={key} for ftp://baker:{key}@example.org now.",
		"密码是rye42，李明@example.cn。":                                      "密码是{key}，{email}。",
		"The key is abcdEFGH/ijkl7MNOP/qrstUVWX.":                      "The key is {key}.",
		"Go to https://example.org/?k=a1b2c3d4e5f6a7b8c9d0e1 now.":     "Go to https://example.org/?k={key} now.",
		"Not {email} but a@example.org, or b@example.org; PIN: 4821.":  "Not {email} but {email}, or {email}; PIN: {key}.",
	} {
		if m := Mask(text); m.Text != want || m.Restore(want) != text {
			t.Errorf("%q became %q, and then %q", text, m.Text, m.Restore(want))
		}
	}
}

func TestQuantitiesAndWordsAreNotMasked(t *testing.T) {
	for _, text := range []string{
		"From 1914-1918, or 1939–1945.", "On 2024-03-14 at 10:30, or 14.03.2024.", "It cost $1250375, or 1,250,375, or 1 250 375.", "About 3.14159265 or 8000000.",
		"Open 10.30-11.45 daily.", "Count 1 2 3 4 5 6 7 8.", "The secret is love, and the token: none.", "A state-of-the-art-2024-edition of it.", "Ask @keeper in room 101.",
		"Open 192.168.10.20:8080 now.", "Bend pin 13, and spin 360 degrees.", "Flight BA12 FROM HERE TODAY.", "See some_very_long_identifier_name_v2.",
	} {
		if masked := Mask(text).Text; masked != text {
			t.Errorf("%q became %q", text, masked)
		}
	}
}

func TestAKnownPrefixCountsAfterALabel(t *testing.T) {
	if got := Mask("The key is sk-" + strings.Repeat("proj", 6) + " now.").Text; got != "The key is {key} now." {
		t.Error(got)
	}
}
