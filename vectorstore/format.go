package vectorstore

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
)

// The embedded store's file, with all numbers as little-endian 32-bit words:
//
//	file    = magic, version, frame(space), frame(point...)...
//	frame   = length of body, CRC-32C of body, CRC-32C of those two words, body
//	space   = dimensions, embedder's name
//	point   = string(id), string(style), string(kind), string(text), float32...
//	string  = length, bytes
//
// A point whose vector is all zeros is a tombstone: it deletes the earlier one of its identity.
const (
	journalName     = "points.log"
	journalMagic    = "idiolect vectors"
	journalVersion  = 1
	frameHeaderSize = 12

	// pointsPerFrame keeps a frame of the largest points within its length word.
	pointsPerFrame = 128
)

var (
	byteOrder  = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func (p *Point) isTombstone() bool {
	return !slices.ContainsFunc(p.Vector, func(x float32) bool { return x != 0 })
}

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

func encodeFrame(body []byte) []byte {
	frame := make([]byte, 0, frameHeaderSize+len(body))
	frame = byteOrder.AppendUint32(frame, uint32(len(body)))
	frame = byteOrder.AppendUint32(frame, checksum(body))
	frame = byteOrder.AppendUint32(frame, checksum(frame))
	return append(frame, body...)
}

// frameSize returns the size of the frame that data starts with, header
// included, if that header is intact.
func frameSize(data []byte) (int64, bool) {
	if len(data) < frameHeaderSize || checksum(data[:8]) != byteOrder.Uint32(data[8:]) {
		return 0, false
	}
	return frameHeaderSize + int64(byteOrder.Uint32(data)), true
}

// frameBody returns the body of the frame that data starts with, if it is intact.
func frameBody(data []byte) ([]byte, bool) {
	size, ok := frameSize(data)
	if !ok || size > int64(len(data)) {
		return nil, false
	}
	body := data[frameHeaderSize:size]
	return body, checksum(body) == byteOrder.Uint32(data[4:])
}

func encodeHeader(space Space) []byte {
	body := append(byteOrder.AppendUint32(nil, uint32(space.Dimensions)), space.Embedder...)
	return append(byteOrder.AppendUint32([]byte(journalMagic), journalVersion), encodeFrame(body)...)
}

func decodeSpace(body []byte) (Space, bool) {
	if len(body) < 4 {
		return Space{}, false
	}
	return Space{Embedder: string(body[4:]), Dimensions: int(byteOrder.Uint32(body))}, true
}

func encodePoints(points []*Point) []byte {
	var body []byte
	for _, p := range points {
		for _, field := range []string{p.ID, p.Style, p.Kind, p.Text} {
			body = append(byteOrder.AppendUint32(body, uint32(len(field))), field...)
		}
		for _, x := range p.Vector {
			body = byteOrder.AppendUint32(body, math.Float32bits(x))
		}
	}
	return encodeFrame(body)
}

func decodePoints(body []byte, dimensions int, put func(*Point)) bool {
	for len(body) > 0 {
		p := &Point{Vector: make([]float32, dimensions)}
		for _, field := range []*string{&p.ID, &p.Style, &p.Kind, &p.Text} {
			if len(body) < 4 || int64(byteOrder.Uint32(body)) > int64(len(body)-4) {
				return false
			}
			end := 4 + int(byteOrder.Uint32(body))
			*field, body = string(body[4:end]), body[end:]
		}
		if len(body) < 4*dimensions {
			return false
		}
		for i := range p.Vector {
			p.Vector[i], body = math.Float32frombits(byteOrder.Uint32(body)), body[4:]
		}
		put(p)
	}
	return true
}
