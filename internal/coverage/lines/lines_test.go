package lines

import (
	"strings"
	"testing"
)

func TestEveryFormatGivesTheSameLines(t *testing.T) {
	const want = "TN:\nSF:/app/a\nDA:1,1\nDA:2,1\nDA:4,0\nLF:3\nLH:2\nend_of_record\n"
	for _, text := range []string{
		want,
		"SF:/app/a\nFN:1,f\nDA:4,0\nDA:2,0\nend_of_record\nSF:/app/a\nDA:1,7,checksum\nDA:2,1e3\nend_of_record",
		"mode: atomic\n/app/a:1.5,2.9 2 3\n/app/a:2.9,2.20 1 0\n/app/a:3.1,3.2 0 0\n/app/a:4.1,4.9 1 0\n",
		`<?xml version="1.0"?><!DOCTYPE coverage SYSTEM "coverage-04.dtd"><coverage><sources><source>/app</source></sources><packages><package><classes>
		<class filename="a"><lines><line number="1" hits="2"/><line number="2" hits="1"/><line number="4" hits="0"/></lines></class></classes></package></packages></coverage>`,
	} {
		for _, saved := range []string{text, "\uFEFF\r\n" + strings.ReplaceAll(text, "\n", "\r\n")} {
			files, err := Parse(saved)
			var ledger Ledger
			fresh, _ := ledger.Add(files)
			if got := string(LCOV(ledger.Files())); err != nil || got != want || fresh != 2 || ledger.Total != 3 {
				t.Errorf("%q gives %d fresh lines in %q, %v", saved, fresh, got, err)
			}
			if fresh, news := ledger.Add(files); fresh != 0 || news != nil {
				t.Errorf("a repeat brings %d fresh lines and %v", fresh, news)
			}
		}
	}
}

func TestBadInputIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"Not found":                          "not LCOV",
		"<html></html>":                      "not Cobertura",
		"<coverage><project/></coverage>":    "Clover",
		"SF:a\nDA:1,1\nDA:x":                 "line 3",
		"mode: set\nrubbish":                 "line 2",
		"mode: set\na:1.1,999999999.1 1 1\n": "limit",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
