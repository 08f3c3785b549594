package archive

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/format/appended"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
)

// A container holds a file's bytes once, under its first name. What is read of a file depends on its name, so a
// hard link shares the first name's node only if it would be read alike. If not, the bytes are read again.
// In a stream they have gone by. The link is then a file that could not be read, unless unreadLinks goes back for it.

// hardLink is a further name of a file.
type hardLink struct {
	name, firstName string
	// target is the node of the first name.
	target *memfs.Node
	// contents is nil if the bytes cannot be read again.
	contents io.ReaderAt
}

// addHardLink adds a link to a file system.
func addHardLink(s scope, fsys *memfs.FS, link hardLink) error {
	n, err := link.node(s)
	if err != nil {
		return err
	}
	return fsys.Add(link.name, n)
}

func (l hardLink) node(s scope) (n *memfs.Node, err error) {
	if l.target.Type != vfs.Regular || l.target.Corruption() != nil {
		return l.target, nil
	}
	in := input{name: l.name, size: l.target.Size, head: s.heads.of(l.target).bytes}
	if l.contents == nil && in.size == 0 {
		l.contents = strings.NewReader("")
	}
	if l.contents != nil {
		if in, err = fileInput(l.name, l.contents, in.size); err != nil {
			return nil, err
		}
	}
	if l.isReadAlike(s, in) {
		return l.target, nil
	}
	n = &memfs.Node{Size: in.size}
	if l.contents == nil {
		l.markUnread(s, n, in)
		s.heads.keep(n, s.heads.of(l.target))
		return n, nil
	}
	if err := s.budget.Declare(in.size); err != nil {
		return nil, err
	}
	return n, examine(s, n, in)
}

func (l hardLink) isReadAlike(s scope, in input) bool {
	first := in
	first.name = l.firstName
	treatment, firstTreatment := treatmentOf(s, in), treatmentOf(s, first)
	// The search for a payload makes no difference to a file that is known to have none.
	if firstTreatment == asPrefix && l.target.Payload() == nil || s.heads.of(l.target).lacksPayload {
		treatment, firstTreatment = withoutSearch(treatment, in), withoutSearch(firstTreatment, first)
	}
	switch {
	case treatment != firstTreatment:
		return false
	case treatment == asContainer:
		return strutil.HasSuffixFold(l.name, ".whl") == strutil.HasSuffixFold(l.firstName, ".whl")
	case treatment == asPrefix && !filescan.IsRelevant(l.name, in.factsHead()):
		return l.target.Facts == nil
	case treatment == asFacts, treatment == asPrefix:
		return l.target.Facts != nil && l.target.Facts.HoldsUnder(l.name, l.firstName, in.factsHead())
	}
	return true
}

// withoutSearch returns the treatment of a script or program, less the search for a payload.
func withoutSearch(t treatment, in input) treatment {
	switch {
	case t != asPrefix || !appended.IsPrefix(in.head):
		return t
	case filescan.IsRelevant(in.name, in.factsHead()):
		return asFacts
	}
	return passedOver
}

// markUnread records why a file that a scan may need has no facts. in has the head at most.
// An image reports a missing document by itself, and no verdict rests on a package manager's record.
func (l hardLink) markUnread(s scope, n *memfs.Node, in input) {
	err := fmt.Errorf("a hard link to %s, which was not read as this name requires; unpack the archive",
		l.firstName[1:])
	switch treatmentOf(s, in) {
	case asContainer, asLayer, asPrefix:
		n.SetPayload(&memfs.Payload{Err: err})
	case asFacts:
		n.Facts = cmp.Or(filescan.FromName(in.name, in.size, s.opts.Facts), &filescan.File{Err: err})
	default:
	}
}

// memberHeads keeps the first bytes of streams' members, by which their hard links are treated.
// It is shared by all layers of an image, as a link may refer to a lower one.
type memberHeads struct{ byNode sync.Map }

// memberHead is what is known of a member whose bytes have gone by.
type memberHead struct {
	bytes []byte
	// lacksPayload is set for a script or program that nothing is appended to, where its own name did not ask.
	lacksPayload bool
}

// examineLinkable is examine for a member of a stream that hard links may follow.
func examineLinkable(s scope, file *memfs.Node, in input) (err error) {
	head := memberHead{bytes: in.head}
	t := treatmentOf(s, in)
	isUnsearched := appended.IsPrefix(in.head) && !s.inWheel && (t == asFacts || t == passedOver)
	if isUnsearched {
		err = withFile(s, in, func(in input) error {
			head.lacksPayload = !SniffAppended("", in.file, in.size, in.head)
			return examine(s, file, in)
		})
	} else {
		err = examine(s, file, in)
	}
	// Most members are treated alike with no head, whatever their name.
	mayHavePayload := isUnsearched && !head.lacksPayload
	if file.Facts != nil || file.Payload() != nil || mayHavePayload ||
		isContainer(in.head) || filescan.IsRelevant(in.name, nil) {
		s.heads.keep(file, head)
	}
	return err
}

func (h *memberHeads) keep(n *memfs.Node, head memberHead) { h.byNode.Store(n, head) }

func (h *memberHeads) of(n *memfs.Node) memberHead {
	stored, _ := h.byNode.Load(n)
	head, _ := stored.(memberHead)
	return head
}
