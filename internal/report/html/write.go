package html

import (
	"bufio"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/rummage-test/rummage/internal/jsbundle"
	"github.com/rummage-test/rummage/internal/report"
)

var (
	//go:embed page/*.js
	modules embed.FS
	//go:embed page/base.css
	baseStyle string
	//go:embed page/report.css
	reportStyle string
)

// order has each module after those that it uses while it loads.
var order = strings.Fields("page/dom page/data page/evidence page/findings page/thumbs page/paint page/viewport page/state page/map page/progress page/gaps page/walk page/main")

// inPage writes JSON with no "<", which could end the element that holds it.
var inPage = json.JoinOptions(jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true), json.Deterministic(true), jsonv1.FormatDurationAsNano(true))

// Write saves the report in the run's folder. A reader never sees half of it.
func Write(ctx context.Context, src Source) error {
	path := filepath.Join(src.Dir, report.PageFile)
	c, err := gather(ctx, src, false)
	if err == nil {
		err = c.save(path + ".new")
	}
	if err == nil {
		err = os.Rename(path+".new", path)
	}
	if err != nil {
		_ = os.Remove(path + ".new") // There may be none.
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

func (c *content) save(path string) error {
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(c.write(out), out.Close())
}

// write writes the page. The app's text is in it only as
// JSON, and the script makes text nodes of that.
func (c *content) write(out io.Writer) error {
	data, err := json.Marshal(c, inPage)
	if err != nil {
		return err
	}
	page := bufio.NewWriter(out)
	script := jsbundle.Join(modules, order)
	_, _ = page.WriteString(head("Rummage report", baseStyle+reportStyle, script)) // The writer keeps its error for Flush.
	_, _ = page.WriteString("<noscript>This report needs JavaScript. summary.json and the findings folder beside it hold the same results as text.</noscript>\n")
	_, _ = page.WriteString(`<script type="module">` + script + "</script>\n")
	writeText(page, "content", data)
	writeText(page, "details", c.details)
	for i, picture := range c.album.embedded {
		writeText(page, "picture-"+c.album.names[i], base64.StdEncoding.AppendEncode(nil, picture))
	}
	return page.Flush()
}

// writeText writes an element that only holds text with no "<" in it.
func writeText(page *bufio.Writer, id string, text []byte) {
	_, _ = page.WriteString(`<script type="text/plain" id="` + id + `">`) // The writer keeps its error for Flush.
	_, _ = page.Write(text)
	_, _ = page.WriteString("</script>\n")
}

// head returns a page up to its body. Its policy lets only the given style and
// script work, and lets nothing be asked of another host.
func head(title, style, script string) string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; img-src 'self' data: file:; connect-src 'self'; style-src ` +
		hash(style) + "; script-src " + hash(script) + `">
<title>` + title + `</title><link rel="icon" href="data:,"><style>` + style + "</style>\n<body>\n"
}
