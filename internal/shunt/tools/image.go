package tools

import (
	"bytes"
	"context"
	"fmt"
	"image"
	_ "image/gif" // for image.Decode
	"image/jpeg"
	_ "image/png" // for image.Decode
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	_ "golang.org/x/image/bmp" // for image.Decode
	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // for image.Decode

	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/shunt/files"
)

const (
	// A model's API refuses a larger image, and with it the whole conversation.
	maxSide, maxImageBytes = 2000, 3 << 20
	// maxPixels bounds the memory that shrinking one takes.
	maxPixels = 64 << 20
)

// isImage is not fooled by text that starts with "BM".
func isImage(start []byte) bool {
	kind, head := http.DetectContentType(start), start[:min(len(start), 32)]
	return strings.HasPrefix(kind, "image/") && kind != "image/x-icon" && (bytes.IndexByte(head, 0) >= 0 || kind != "image/bmp" && !utf8.Valid(head))
}

func readImage(ctx context.Context, p place, path string) (*result, error) {
	var file *files.File
	err := p.with(ctx, func(c *channel.Channel) (err error) {
		file, err = files.Fetch(ctx, c, path, nil)
		return err
	})
	if err != nil {
		return nil, err
	}
	about, format, err := image.DecodeConfig(bytes.NewReader(file.Data))
	if err != nil {
		return nil, fmt.Errorf("%s is a damaged image: %w", path, err)
	}
	data, note := file.Data, ""
	if format == "bmp" || len(data) > maxImageBytes || max(about.Width, about.Height) > maxSide {
		if about.Width*about.Height > maxPixels {
			return nil, fmt.Errorf("%s has %dx%d pixels, over the limit of 64 million; make a smaller copy with bash", path, about.Width, about.Height)
		}
		if data, err = shrink(data); err != nil {
			return nil, fmt.Errorf("%s is a damaged image: %w", path, err)
		}
		format, note = "jpeg", fmt.Sprintf(", converted from a %s of %dx%d", format, about.Width, about.Height)
	}
	r := says("Read image file [image/" + format + "]" + note)
	r.Content = append(r.Content, &mcp.ImageContent{Data: data, MIMEType: "image/" + format})
	return r, nil
}

// shrink returns a JPEG that fits.
func shrink(data []byte) ([]byte, error) {
	whole, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	from := whole.Bounds().Size()
	longest := max(from.X, from.Y, maxSide)
	small := image.NewRGBA(image.Rect(0, 0, max(1, from.X*maxSide/longest), max(1, from.Y*maxSide/longest)))
	draw.Draw(small, small.Rect, image.White, image.Point{}, draw.Src)
	draw.ApproxBiLinear.Scale(small, small.Rect, whole, whole.Bounds(), draw.Over, nil)
	var encoded bytes.Buffer
	err = jpeg.Encode(&encoded, small, nil)
	return encoded.Bytes(), err
}
