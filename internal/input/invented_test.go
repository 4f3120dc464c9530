package input

import (
	"strings"
	"testing"
)

func TestInventedWordsAreFoundInAnyText(t *testing.T) {
	const text = "db=2FHeron6889&x=fern12,olive102 table123 日本mint111ember222 heron688"
	if got := strings.Join(Invented(text), " "); got != "heron688 mint111 ember222" {
		t.Error(got)
	}
	if got := ReplaceInvented(text, func(word string) string { return "<" + word + ">" }); got != "db=2F<Heron688>9&x=fern12,olive102 table123 日本<mint111><ember222> <heron688>" {
		t.Error(got)
	}
}
