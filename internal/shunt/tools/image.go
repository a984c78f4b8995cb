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

	"github.com/bep/imagemeta"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	_ "golang.org/x/image/bmp" // for image.Decode
	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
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
	data, note, turn := file.Data, "", uprighting(file.Data, format)
	if format == "bmp" || turn != asStored || len(data) > maxImageBytes || max(about.Width, about.Height) > maxSide {
		if about.Width*about.Height > maxPixels {
			return nil, fmt.Errorf("%s has %dx%d pixels, over the limit of 64 million; make a smaller copy with bash", path, about.Width, about.Height)
		}
		if data, err = shrink(data, turn); err != nil {
			return nil, fmt.Errorf("%s is a damaged image: %w", path, err)
		}
		format, note = "jpeg", fmt.Sprintf(", converted from a %s of %dx%d", format, about.Width, about.Height)
	} else if format != "webp" { // which may be animated, and so beyond the decoder
		// A model's API refuses a cut one, and with it the rest of the conversation.
		if _, _, err := image.Decode(bytes.NewReader(data)); err != nil {
			return nil, fmt.Errorf("%s is a damaged image: %w", path, err)
		}
	}
	r := says("Read image file [image/" + format + "]" + note)
	r.Content = append(r.Content, &mcp.ImageContent{Data: data, MIMEType: "image/" + format})
	return r, nil
}

// turning is the matrix that takes a stored pixel's x and y to where it is shown.
type turning struct{ xx, xy, yx, yy int }

var asStored = turning{1, 0, 0, 1}

func (t turning) of(p image.Point) image.Point { return image.Pt(t.xx*p.X+t.xy*p.Y, t.yx*p.X+t.yy*p.Y) }

// uprighting reads the EXIF orientation, which cameras set and models do not see.
func uprighting(data []byte, format string) turning {
	turnings := []turning{asStored, {-1, 0, 0, 1}, {-1, 0, 0, -1}, {1, 0, 0, -1}, {0, 1, 1, 0}, {0, -1, 1, 0}, {0, -1, -1, 0}, {0, 1, -1, 0}}
	turn := asStored
	_, _ = imagemeta.Decode(imagemeta.Options{ // one without usable metadata is shown as stored
		R: bytes.NewReader(data), Sources: imagemeta.EXIF,
		ImageFormat: map[string]imagemeta.ImageFormat{"jpeg": imagemeta.JPEG, "png": imagemeta.PNG, "webp": imagemeta.WebP}[format],
		HandleTag: func(tag imagemeta.TagInfo) error {
			if n, _ := tag.Value.(uint16); tag.Tag == "Orientation" && n >= 1 && int(n) <= len(turnings) {
				turn = turnings[n-1]
			}
			return nil
		},
	})
	return turn
}

// shrink returns an upright JPEG that fits.
func shrink(data []byte, turn turning) ([]byte, error) {
	whole, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	size := whole.Bounds().Size()
	turned := image.Rectangle{Min: turn.of(whole.Bounds().Min), Max: turn.of(whole.Bounds().Max)}.Canon()
	longest := max(size.X, size.Y, maxSide)
	small := image.NewRGBA(image.Rect(0, 0, max(1, turned.Dx()*maxSide/longest), max(1, turned.Dy()*maxSide/longest)))
	x := func(n int) float64 { return float64(n*small.Rect.Dx()) / float64(turned.Dx()) }
	y := func(n int) float64 { return float64(n*small.Rect.Dy()) / float64(turned.Dy()) }
	placing := f64.Aff3{x(turn.xx), x(turn.xy), x(-turned.Min.X), y(turn.yx), y(turn.yy), y(-turned.Min.Y)}
	draw.Draw(small, small.Rect, image.White, image.Point{}, draw.Src)
	draw.ApproxBiLinear.Transform(small, placing, whole, whole.Bounds(), draw.Over, nil)
	var encoded bytes.Buffer
	err = jpeg.Encode(&encoded, small, nil)
	return encoded.Bytes(), err
}
