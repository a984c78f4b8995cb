package tools

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"slices"
	"testing"
)

// photo is a wide JPEG with a white top left corner, and an EXIF orientation.
func photo(t *testing.T, orientation byte) []byte {
	t.Helper()
	stored := image.NewGray(image.Rect(0, 0, 64, 32))
	draw.Draw(stored, image.Rect(0, 0, 16, 16), image.White, image.Point{}, draw.Src)
	var encoded bytes.Buffer
	if err := jpeg.Encode(&encoded, stored, nil); err != nil {
		t.Fatal(err)
	}
	exif := []byte("\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00")
	return slices.Concat(encoded.Bytes()[:2], exif, []byte{orientation, 0, 0, 0, 0, 0, 0}, encoded.Bytes()[2:])
}

func TestPhotosAreShownUpright(t *testing.T) {
	for orientation, corner := range map[byte]image.Point{
		0: {0, 0}, 1: {0, 0}, 2: {63, 0}, 3: {63, 31}, 4: {0, 31}, 5: {0, 0}, 6: {31, 0}, 7: {31, 63}, 8: {0, 63}, 9: {0, 0},
	} {
		data := photo(t, orientation)
		data, err := shrink(data, uprighting(data, "jpeg"))
		if err != nil {
			t.Fatal(err)
		}
		shown, err := jpeg.Decode(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		size := shown.Bounds().Size()
		light := func(x, y int) bool { return color.GrayModel.Convert(shown.At(x, y)).(color.Gray).Y > 128 }
		if tall := orientation >= 5 && orientation <= 8; tall != (size.Y > size.X) || !light(corner.X, corner.Y) || light(size.X-1-corner.X, size.Y-1-corner.Y) {
			t.Errorf("orientation %d: the image of %v is not white at %v alone", orientation, size, corner)
		}
	}
}

func TestAFrameThatIsOffsetIsShown(t *testing.T) {
	var encoded bytes.Buffer
	black := image.NewPaletted(image.Rect(100, 100, 120, 120), color.Palette{color.Black})
	if err := gif.EncodeAll(&encoded, &gif.GIF{Image: []*image.Paletted{black}, Delay: []int{0}}); err != nil {
		t.Fatal(err)
	}
	data, err := shrink(encoded.Bytes(), asStored)
	if err != nil {
		t.Fatal(err)
	}
	shown, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil || color.GrayModel.Convert(shown.At(10, 10)).(color.Gray).Y > 10 {
		t.Errorf("it is not black: %v", err)
	}
}
