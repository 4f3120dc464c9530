package input

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"image/gif"
	"image/png"
	"math/rand/v2"
	"strings"

	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

// A format is a kind of file that can be generated. Writing to memory cannot
// fail, so its writer reports no error.
type format struct {
	extension, mediaType string
	write                func(b *bytes.Buffer, rng *rand.Rand)
}

func textual(layout string) func(*bytes.Buffer, *rand.Rand) {
	return func(b *bytes.Buffer, rng *rand.Rand) { fmt.Fprintf(b, layout, word(rng)) }
}

var formats = []format{
	{".png", "image/png", func(b *bytes.Buffer, rng *rand.Rand) { _ = png.Encode(b, picture(rng)) }},
	{".jpg", "image/jpeg", writeJPEG},
	{".jpeg", "image/jpeg", writeJPEG},
	{".gif", "image/gif", func(b *bytes.Buffer, rng *rand.Rand) { _ = gif.Encode(b, picture(rng), nil) }},
	{".svg", "image/svg+xml", textual(`<svg xmlns="http://www.w3.org/2000/svg" width="32" height="32"><title>%s</title><rect width="32" height="32"/></svg>`)},
	{".pdf", "application/pdf", writePDF},
	{".txt", "text/plain", textual("A note about %s.\n")},
	{".csv", "text/csv", textual("name,email,count\n%[1]s,%[1]s@example.com,3\n")},
	{".json", "application/json", textual(`{"name": %q, "count": 3}`)},
	{".xml", "application/xml", textual(`<?xml version="1.0"?><items><item>%s</item></items>`)},
	{".html", "text/html", textual("<!doctype html><title>%[1]s</title><p>%[1]s</p>")},
	{".md", "text/markdown", textual("# %s\n")},
	{".yaml", "application/yaml", textual("name: %s\n")},
	{".sql", "application/sql", textual("CREATE TABLE %s (id INTEGER);\n")},
	{".zip", "application/zip", writeZip},
	{".gz", "application/gzip", writeGzip},
	{".wav", "audio/wav", writeWAV},
}

var (
	pictureWords = phrase.NewSet("image, photo, picture, avatar, logo, icon, bild, foto")
	importWords  = phrase.NewSet("*import, restore")
)

// formatsFor lists the formats that a field accepts, likeliest first. For one that
// cannot be generated, it gives text under the right extension.
func formatsFor(f *field) []format {
	accept := f.input.Accept
	if accept == "" {
		accept = ".jpg,.pdf,.png,.txt,.csv"
		if pictureWords.In(f.words) {
			accept = ".jpg,.png"
		} else if importWords.In(f.words) {
			accept = ".csv,.json,.txt,.zip"
		}
		for _, format := range formats {
			if f.words.Has(phrase.Of(format.extension)) {
				accept = format.extension
			}
		}
	}
	var fitting []format
	other := format{extension: ".bin", write: textual("%s\n")}
	for item := range strings.SplitSeq(strings.ToLower(accept), ",") {
		item = strings.TrimSpace(item)
		family, wild := strings.CutSuffix(item, "*")
		for _, format := range formats {
			// Many apps that take any image refuse SVG.
			if item == format.extension || item == format.mediaType || wild && strings.HasPrefix(format.mediaType, family) && format.extension != ".svg" {
				fitting = append(fitting, format)
			}
		}
		if strings.HasPrefix(item, ".") && !strings.ContainsAny(item, `/\`) {
			other.extension = item
		}
	}
	if len(fitting) == 0 {
		return []format{other}
	}
	return fitting
}

func generateFile(format format, rng *rand.Rand) *ui.File {
	var b bytes.Buffer
	format.write(&b, rng)
	return &ui.File{Name: word(rng) + format.extension, Data: b.Bytes()}
}

// brokenFile is empty or cut short, and has an awkward name.
func brokenFile(format format, rng *rand.Rand) *ui.File {
	file := generateFile(format, rng)
	file.Name = "l'été 日本 " + file.Name
	file.Data = file.Data[:len(file.Data)/2*rng.IntN(2)]
	return file
}

func writePDF(b *bytes.Buffer, rng *rand.Rand) {
	content := fmt.Sprintf("BT /F1 12 Tf 20 50 Td (%s) Tj ET", word(rng))
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>",
		"<</Type/Pages/Kids[3 0 R]/Count 1>>",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 100]/Contents 4 0 R/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
		fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(content), content),
	}
	b.WriteString("%PDF-1.4\n")
	table := fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", b.Len())
		fmt.Fprintf(b, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(b, "%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, b.Len())
}

func writeZip(b *bytes.Buffer, rng *rand.Rand) {
	archive := zip.NewWriter(b)
	if entry, err := archive.Create(word(rng) + ".txt"); err == nil {
		_, _ = entry.Write([]byte(sentence(rng)))
	}
	_ = archive.Close()
}

func writeGzip(b *bytes.Buffer, rng *rand.Rand) {
	w := gzip.NewWriter(b)
	_, _ = w.Write([]byte(sentence(rng)))
	_ = w.Close()
}

// writeWAV writes 50 ms of silence, as 8-bit mono.
func writeWAV(b *bytes.Buffer, _ *rand.Rand) {
	const rate, samples = 8000, 400
	for _, part := range []any{
		[]byte("RIFF"), uint32(36 + samples), []byte("WAVEfmt "), uint32(16), []uint16{1, 1}, []uint32{rate, rate}, []uint16{1, 8},
		[]byte("data"), uint32(samples), bytes.Repeat([]byte{128}, samples),
	} {
		_ = binary.Write(b, binary.LittleEndian, part)
	}
}
