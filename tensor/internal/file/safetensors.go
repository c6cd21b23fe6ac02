package file

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A .safetensors file is the length of a header, the header in JSON, and the arrays' elements, with no gaps.
const (
	safetensorsMaxHeader = 100_000_000 // the format's own limit
	metadataKey          = "__metadata__"
)

type placement struct {
	DType   string  `json:"dtype"`
	Shape   []int   `json:"shape"`
	Offsets []int64 `json:"data_offsets"` // the start and the end, counted from the header's end

	name string
}

// ListSafetensors returns the arrays of a .safetensors file in the order in which they lie, and its metadata.
func ListSafetensors(r io.ReaderAt, size int64, check CheckShape) (entries []Entry, metadata map[string]string, err error) {
	var lead [9]byte
	if _, err := r.ReadAt(lead[:], 0); err != nil || lead[8] != '{' {
		return nil, nil, errors.New("it is not a .safetensors file; a short one may be a Git LFS pointer, or a download that failed")
	}
	length := binary.LittleEndian.Uint64(lead[:])
	if length > uint64(min(size-8, safetensorsMaxHeader)) {
		return nil, nil, fmt.Errorf("its header claims to be %d bytes long; the file has %d, and the most is %d", length, size, safetensorsMaxHeader)
	}
	places, metadata, err := parseSafetensorsHeader(io.NewSectionReader(r, 8, int64(length)))
	if err != nil {
		return nil, nil, fmt.Errorf("its header: %w", err)
	}
	slices.SortStableFunc(places, func(a, b placement) int { return slices.Compare(a.Offsets, b.Offsets) })
	start, end := 8+int64(length), int64(0)
	for _, p := range places {
		if p.Offsets[0] != end || p.Offsets[1] < end {
			return nil, nil, fmt.Errorf("%.80q claims bytes %d to %d, but the arrays before it end at %d", p.name, p.Offsets[0], p.Offsets[1], end)
		}
		stored, known := findEncoding(func(e encoding) bool { return e.safetensors == p.DType })
		has := p.Offsets[1] - end
		e := Entry{Array: Array{p.name, stored.dtype, p.Shape}, stored: stored, open: section(r, start+end, has)}
		if !known {
			e.err = fmt.Errorf("weft has no type for %.40q; save it as a wider float, or its codes as uint8", p.DType)
		} else if err := e.promised(check, has); err != nil {
			return nil, nil, fmt.Errorf("%.80q: %w", p.name, err)
		}
		entries, end = append(entries, e), p.Offsets[1]
	}
	if end != size-start {
		return nil, nil, fmt.Errorf("the header promises %d bytes, but %d follow it", end, size-start)
	}
	return entries, metadata, nil
}

// parseSafetensorsHeader goes key by key, since decoding into a map would hide a name that is used twice.
func parseSafetensorsHeader(r io.Reader) (places []placement, metadata map[string]string, err error) {
	d, seen := json.NewDecoder(r), map[string]bool{}
	if _, err := d.Token(); err != nil {
		return nil, nil, err
	}
	for d.More() {
		key, err := d.Token()
		if err != nil {
			return nil, nil, err
		}
		p := placement{name: fmt.Sprint(key)}
		switch {
		case seen[p.name]:
			err = errors.New("the name is used twice")
		case p.name == metadataKey:
			err = d.Decode(&metadata)
		default:
			if err = d.Decode(&p); err == nil && (p.Shape == nil || len(p.Offsets) != 2) {
				err = errors.New("it needs a shape and two data_offsets")
			}
			places = append(places, p)
		}
		if seen[p.name] = true; err != nil {
			return nil, nil, fmt.Errorf("%.80q: %w", p.name, err)
		}
	}
	if _, err := d.Token(); err != nil {
		return nil, nil, fmt.Errorf("it is cut short: %w", err)
	}
	if _, err := d.Token(); !errors.Is(err, io.EOF) {
		return nil, nil, errors.New("it goes on after its closing brace")
	}
	return places, metadata, nil
}

// WriteSafetensors writes arrays of any type.
func WriteSafetensors(w io.Writer, sources []Source, metadata map[string]string) error {
	// With the widest elements first, every array is aligned for a reader that maps the file.
	sources = slices.SortedStableFunc(slices.Values(sources), func(a, b Source) int { return cmp.Compare(b.DType.Size(), a.DType.Size()) })
	header, end := map[string]any{}, int64(0)
	if len(metadata) > 0 {
		header[metadataKey] = metadata
	}
	for _, s := range sources {
		if s.Name == metadataKey {
			return fmt.Errorf("the format keeps the name %s for itself", metadataKey)
		}
		header[s.Name] = placement{DType: encodingOf(s.DType).safetensors, Shape: append([]int{}, s.Shape...), Offsets: []int64{end, end + s.bytes()}}
		end += s.bytes()
	}
	text, err := json.Marshal(header)
	if err != nil {
		return err
	}
	if text = append(text, bytes.Repeat([]byte{' '}, -len(text)&7)...); len(text) > safetensorsMaxHeader {
		return fmt.Errorf("the names and metadata take %d bytes; the most is %d", len(text), safetensorsMaxHeader)
	}
	if _, err := w.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...)); err != nil {
		return err
	}
	for _, s := range sources {
		if err := s.writeTo(w); err != nil {
			return err
		}
	}
	return nil
}
