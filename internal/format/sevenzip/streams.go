package sevenzip

import "slices"

// A folder of 7-Zip's has at most four coders and seven inputs, unless its user chains more.
const (
	maxCoders = 16
	maxInputs = 4
)

// folder is a tree of coders. Its leaves read packed streams, and its root puts out the members' contents.
type folder struct {
	coders []coder
	root   int
	sum    checksum
}

func (f folder) size() int64 { return f.coders[f.root].size }

// coder is one step of decoding: a decompressor, a filter or a cipher.
type coder struct {
	method     methodID
	properties []byte
	inputs     []input
	// size is the length of its output.
	size int64
}

// input is the output of another coder, or a packed stream.
type input struct {
	isBound bool
	// index is that of the coder if isBound, and else of the stream among the folder's.
	index  int
	packed packedStream
}

// packedStream is a range of the archive.
type packedStream struct{ offset, size int64 }

// substream is the contents of one member, a part of a folder's output.
type substream struct {
	size int64
	sum  checksum
}

// streams reads a list of folders and of the substreams in them. Their data lies before end.
func (h *fields) streams(end int64) (folders []folder, substreams []substream) {
	var packed []packedStream
	if h.accept(idPackInfo) {
		packed = h.packedStreams(end)
	}
	if h.accept(idUnpackInfo) {
		folders = h.folders()
	}
	if !h.require(assignPackedStreams(folders, packed)) {
		return nil, nil
	}
	counts := slices.Repeat([]int64{1}, len(folders))
	isListed := h.accept(idSubstreams)
	if isListed && h.accept(idSubstreamCount) {
		for i := range counts {
			counts[i] = h.number()
		}
	}
	substreams = h.substreams(folders, counts)
	if isListed {
		h.expect(idEnd)
	}
	h.expect(idEnd)
	return folders, substreams
}

func (h *fields) packedStreams(end int64) []packedStream {
	offset := startHeaderSize + h.number()
	packed := make([]packedStream, h.count())
	h.expect(idSize)
	for i := range packed {
		packed[i] = packedStream{offset: offset, size: h.number()}
		offset += packed[i].size
		h.require(offset <= end)
	}
	h.checksums(len(packed)) // those of the contents cover the same bytes
	h.expect(idEnd)
	return packed
}

func (h *fields) folders() []folder {
	h.expect(idFolder)
	count := h.count()
	h.expectInline()
	var folders []folder
	for coders := 0; len(folders) < count && h.err == nil; {
		f := h.folder()
		folders = append(folders, f)
		coders += len(f.coders)
		h.fail(h.limits.CheckMembers(int64(coders)))
	}
	h.expect(idUnpackSize)
	for _, f := range folders {
		for i := range f.coders {
			f.coders[i].size = h.number()
		}
	}
	for i, sum := range h.checksums(len(folders)) {
		folders[i].sum = sum
	}
	h.expect(idEnd)
	return folders
}

// folder reads a folder's coders, and how they are connected. No output feeds two inputs, and the root's feeds
// none, so no cycle can be reached from the root.
func (h *fields) folder() folder {
	f := folder{coders: make([]coder, h.index(maxCoders+1))}
	var inputs []*input
	for i := range f.coders {
		f.coders[i] = h.coder()
		for j := range f.coders[i].inputs {
			inputs = append(inputs, &f.coders[i].inputs[j])
		}
	}
	if !h.require(len(f.coders) > 0) {
		return folder{}
	}

	isConsumed := make([]bool, len(f.coders))
	for range len(f.coders) - 1 {
		in, source := inputs[h.index(len(inputs))], h.index(len(f.coders))
		h.require(!in.isBound && !isConsumed[source])
		*in, isConsumed[source] = input{isBound: true, index: source}, true
	}
	f.root = slices.Index(isConsumed, false)

	if packedCount := len(inputs) - (len(f.coders) - 1); packedCount > 1 {
		isListed := make([]bool, len(inputs))
		for i := range packedCount {
			at := h.index(len(inputs))
			h.require(!inputs[at].isBound && !isListed[at])
			inputs[at].index, isListed[at] = i, true
		}
	}
	return f
}

func (h *fields) coder() coder {
	const idSizeMask, isComplex, hasProperties, reserved = 0x0f, 0x10, 0x20, 0xc0
	flags := h.fixed(1)
	h.require(flags&reserved == 0)
	c := coder{method: methodID(h.bytes(int64(flags & idSizeMask)))}
	inputs := 1
	if flags&isComplex != 0 {
		inputs = h.index(maxInputs + 1)
		outputs := h.number()
		h.require(inputs > 0 && outputs == 1)
	}
	c.inputs = make([]input, inputs)
	if flags&hasProperties != 0 {
		c.properties = slices.Clone(h.bytes(h.number())) // the clone lets go of the header
	}
	return c
}

// assignPackedStreams gives each folder in turn as many streams as it reads, and reports whether they come out even.
func assignPackedStreams(folders []folder, packed []packedStream) bool {
	for _, f := range folders {
		used := 0
		for _, c := range f.coders {
			for i, in := range c.inputs {
				if in.isBound {
					continue
				}
				if in.index >= len(packed) {
					return false
				}
				c.inputs[i].packed = packed[in.index]
				used++
			}
		}
		if used > len(packed) {
			return false
		}
		packed = packed[used:]
	}
	return len(packed) == 0
}

// substreams reads sizes and checksums. The header leaves out the last size of each folder,
// and a checksum that is the folder's own.
func (h *fields) substreams(folders []folder, counts []int64) []substream {
	var substreams []substream
	var unsummed []int
	hasSizes := h.accept(idSize)
	for i, f := range folders {
		left := f.size()
		isEmpty := counts[i] == 0 && left == 0
		isDivided := counts[i] > 1 && hasSizes
		h.require(counts[i] == 1 || isEmpty || isDivided)
		for n := counts[i]; n > 0 && h.err == nil; n-- {
			s := substream{size: left}
			if n > 1 {
				s.size = h.number()
			}
			left -= s.size
			h.require(left >= 0)
			if counts[i] > 1 || !f.sum.isSet {
				unsummed = append(unsummed, len(substreams))
			}
			substreams = append(substreams, s)
			h.fail(h.limits.CheckMembers(int64(len(substreams))))
		}
	}
	for i, sum := range h.checksums(len(unsummed)) {
		substreams[unsummed[i]].sum = sum
	}
	return substreams
}
