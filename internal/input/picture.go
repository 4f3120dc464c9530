package input

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/jpeg"
	"math/rand/v2"
	"slices"
)

// A picture is larger than a thumbnail, so that apps scale it, and still makes a file of about 1 kB.
const pictureWidth, pictureHeight = 160, 120

func picture(rng *rand.Rand) image.Image {
	shade := color.RGBA{R: uint8(rng.UintN(256)), G: uint8(rng.UintN(256)), B: 160, A: 255}
	return image.NewPaletted(image.Rect(0, 0, pictureWidth, pictureHeight), color.Palette{shade, color.White})
}

// writeJPEG writes a photo as a camera and a photo library leave it: with Exif
// data, which may ask for a rotation, and an IPTC caption.
func writeJPEG(b *bytes.Buffer, rng *rand.Rand) {
	var plain bytes.Buffer
	_ = jpeg.Encode(&plain, picture(rng), nil)
	const app1, app13 = 0xe1, 0xed
	b.Write(plain.Next(2))
	b.Write(segment(app1, exif(rng)))
	b.Write(segment(app13, iptc(rng)))
	b.Write(plain.Bytes())
}

var big = binary.BigEndian

func segment(marker byte, data []byte) []byte {
	return append(big.AppendUint16([]byte{0xff, marker}, uint16(len(data)+2)), data...)
}

// A tag is an entry of a TIFF directory.
type tag struct {
	id, kind uint16
	count    int
	value    []byte
}

func textTag(id uint16, text string) tag { return tag{id, 2, len(text) + 1, append([]byte(text), 0)} }
func shortTag(id, n uint16) tag          { return tag{id, 3, 1, big.AppendUint16(nil, n)} }
func longTag(id uint16, n int) tag       { return tag{id, 4, 1, big.AppendUint32(nil, uint32(n))} }
func ratioTag(id uint16, over, under uint32) tag {
	return tag{id, 5, 1, big.AppendUint32(big.AppendUint32(nil, over), under)}
}

func exif(rng *rand.Rand) []byte {
	const (
		header = "MM\x00*\x00\x00\x00\x08"
		taken  = "2020:06:15 10:30:00"
	)
	description, orientation := sentence(rng), pick(rng, []uint16{1, 6})
	main := func(cameraAt int) []byte {
		return directory(len(header),
			textTag(0x010e, description), textTag(0x010f, "Rummage"), textTag(0x0110, "Lantern"), // description, make, model
			shortTag(0x0112, orientation), textTag(0x0132, taken), longTag(0x8769, cameraAt))
	}
	cameraAt := len(header) + len(main(0))
	camera := directory(cameraAt,
		ratioTag(0x829a, 1, 125), ratioTag(0x829d, 28, 10), shortTag(0x8827, 200), // exposure, aperture, ISO
		textTag(0x9003, taken), longTag(0xa002, pictureWidth), longTag(0xa003, pictureHeight))
	return slices.Concat([]byte("Exif\x00\x00"+header), main(cameraAt), camera)
}

// directory writes tags for a place in a TIFF file. Values of over four bytes follow the entries.
func directory(at int, tags ...tag) []byte {
	const entrySize = 12
	entries, valuesAt := big.AppendUint16(nil, uint16(len(tags))), at+2+entrySize*len(tags)+4
	var values []byte
	for _, t := range tags {
		entries = big.AppendUint32(big.AppendUint16(big.AppendUint16(entries, t.id), t.kind), uint32(t.count))
		if len(t.value) <= 4 {
			entries = slices.Concat(entries, t.value, make([]byte, 4-len(t.value)))
			continue
		}
		entries = big.AppendUint32(entries, uint32(valuesAt+len(values)))
		values = append(values, padded(t.value)...)
	}
	return slices.Concat(entries, make([]byte, 4), values)
}

func padded(data []byte) []byte { return slices.Concat(data, make([]byte, len(data)%2)) }

func iptc(rng *rand.Rand) []byte {
	const keyword, headline, caption = 25, 105, 120
	var sets []byte
	for _, number := range []byte{keyword, headline, caption} {
		text := word(rng)
		sets = append(big.AppendUint16(append(sets, 0x1c, 2, number), uint16(len(text))), text...)
	}
	return append(big.AppendUint32([]byte("Photoshop 3.0\x008BIM\x04\x04\x00\x00"), uint32(len(sets))), padded(sets)...)
}
