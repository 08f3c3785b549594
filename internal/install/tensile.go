package install

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// tensileGPU is one processor's files in a folder of Tensile's, as rocBLAS and hipBLASLt look for them.
type tensileGPU struct {
	*shelf
	id target.ID
	// prefix is "" or the GPU's own subfolder, with a slash.
	prefix string
	// own are the files with the processor in their name.
	own []string
}

func tensileChoices(sh *shelf) (choices []inventory.Choice) {
	var gpus []tensileGPU
	flat := map[target.Processor][]string{}
	for _, name := range sh.names {
		if id, _, _, ok := filescan.TargetInName(name); ok && !strings.Contains(name, "/") {
			flat[id.Processor] = append(flat[id.Processor], name)
		}
	}
	// A GPU's own subfolder is final, even if it is empty.
	for _, dir := range sh.dirs {
		if id, before, after, ok := filescan.TargetInName(dir); ok && before+after == "" {
			own := slices.DeleteFunc(slices.Clone(sh.under(dir+"/")), func(name string) bool { return !strings.Contains(path.Base(name), string(id.Processor)) })
			gpus = append(gpus, tensileGPU{sh, id, dir + "/", own})
			if id.XNACK == target.Any {
				delete(flat, id.Processor)
			}
		}
	}
	for _, p := range slices.SortedFunc(maps.Keys(flat), target.Processor.Compare) {
		gpus = append(gpus, tensileGPU{sh, target.ID{Processor: p}, "", flat[p]})
	}
	// Shared kernels can name a GPU that has no index. With no index at all, the folder is broken.
	anyIndex := slices.ContainsFunc(gpus, func(gpu tensileGPU) bool { return gpu.index() != "" })
	for _, gpu := range gpus {
		index := gpu.index()
		if index == "" && gpu.prefix == "" && anyIndex {
			continue
		}
		for _, gpu.id.XNACK = range gpu.settings() {
			choices = append(choices, gpu.choose(index))
		}
	}
	return choices
}

func (t tensileGPU) data(stem string) string {
	stem = t.prefix + stem
	return t.first(stem+".dat", stem+".dat.zlib", stem+".yaml")
}

func (t tensileGPU) index() string {
	for _, stem := range []string{"TensileLibrary_lazy_" + string(t.id.Processor), "TensileLibrary_" + string(t.id.Processor), "TensileLibrary"} {
		if name := t.data(stem); name != "" {
			return name
		}
	}
	return ""
}

// settings returns the states of xnack that the names of the files tell apart.
func (t tensileGPU) settings() []target.Setting {
	var settings []target.Setting
	for _, name := range t.own {
		if id, _, _, _ := filescan.TargetInName(name); id.XNACK != target.Any && !slices.Contains(settings, id.XNACK) {
			settings = append(settings, id.XNACK)
		}
	}
	if len(settings) == 0 || t.id.XNACK != target.Any {
		return []target.Setting{t.id.XNACK}
	}
	return settings
}

func xnackSuffix(setting target.Setting) string {
	return [...]string{target.Any: "", target.Off: "-xnack-", target.On: "-xnack+"}[setting]
}

// code returns the variant of a code file that would load, or "".
func (t tensileGPU) code(stem, ext string) string {
	return t.first(t.prefix+stem+xnackSuffix(t.id.XNACK)+ext, t.prefix+stem+ext)
}

func (t tensileGPU) choose(index string) inventory.Choice {
	choice := t.choice(index, t.id)
	if index == "" {
		choice = t.choice(t.prefix, t.id)
		choice.Missing = []string{t.prefix + "TensileLibrary_lazy_" + string(t.id.Processor) + ".dat"}
		if t.code("TensileLibrary_"+string(t.id.Processor), ".co") != "" { // the layout with one index
			choice.Missing = []string{t.prefix + "TensileLibrary.dat"}
		}
		return choice
	}
	if choice.Unread = !t.wanted(t.id.Processor); choice.Unread {
		return choice
	}
	list := &codeList{tensileGPU: t, choice: &choice}
	if strings.HasPrefix(path.Base(index), "TensileLibrary_lazy_") {
		list.addLazy(index)
	} else {
		list.addWhole(index)
	}
	list.addExtras()
	t.fill(&choice, list.code)
	slices.Sort(choice.Missing)
	return choice
}

// codeList collects the code files that an index needs.
type codeList struct {
	tensileGPU
	choice *inventory.Choice
	code   []string
}

// take adds a code file if it is there, and notes its absence if it is needed.
func (l *codeList) take(stem, ext string, needed bool) bool {
	name := l.tensileGPU.code(stem, ext)
	switch {
	case name != "":
		l.code = append(l.code, name)
	case needed && ext == ".hsaco":
		l.choice.Missing = append(l.choice.Missing, l.prefix+stem+xnackSuffix(l.id.XNACK)+ext)
	case needed:
		l.choice.Missing = append(l.choice.Missing, l.prefix+stem+ext)
	}
	return name != ""
}

// takeShared adds the source kernels that all problem types share. A build has them for every GPU or for none.
func (l *codeList) takeShared(needed bool) {
	const prefix = "Kernels.so-000-"
	l.take(prefix+string(l.id.Processor), ".hsaco", needed || len(l.under(l.prefix+prefix)) > 0)
}

func (l *codeList) addLazy(index string) {
	l.readAll([]string{index})
	l.noteDamage(l.choice, index)
	facts := l.facts[index].Tensile
	if facts == nil {
		return
	}
	// Only its table says whether a stem has source kernels, assembly kernels or both, so the
	// table is read unless both files are there.
	var tables []string
	for _, stem := range facts.Stems {
		if l.kind == inventory.RocBLAS && !strings.Contains(stem, "fallback") && (l.tensileGPU.code(stem, ".co") == "" || l.tensileGPU.code(stem, ".hsaco") == "") {
			tables = append(tables, l.data(stem))
		}
	}
	l.readAll(tables)
	described := false
	for _, stem := range facts.Stems {
		table, kinds := l.data(stem), filescan.Tensile{}
		if table == "" || l.files[table].size == 0 {
			l.choice.Missing = append(l.choice.Missing, l.prefix+stem+".dat")
		} else if file := l.facts[table]; file != nil && file.Tensile != nil {
			kinds = *file.Tensile
		}
		l.noteDamage(l.choice, table)
		described = described || kinds.Source || kinds.Assembly
		if strings.Contains(stem, "fallback") {
			// hipBLASLt's fallback tables can have the processor in their name and assembly kernels.
			if !l.take(stem, ".co", false) && !l.take(stem, ".hsaco", false) {
				l.take(stem+"_"+string(l.id.Processor), ".hsaco", true)
			}
			continue
		}
		hasSource := l.take(stem, ".hsaco", kinds.Source)
		l.take(stem, ".co", kinds.Assembly || !hasSource && !kinds.Source)
	}
	l.takeShared(described)
}

// addExtras adds the code of hipBLASLt's extra operations, if their index names any for the GPU.
func (l *codeList) addExtras() {
	index := cmp.Or(l.data(filescan.ExtrasIndex), tensileGPU{shelf: l.shelf}.data(filescan.ExtrasIndex))
	if index == "" {
		return
	}
	l.readAll([]string{index})
	l.noteDamage(l.choice, index)
	stem := "extop_" + string(l.id.Processor)
	if facts := l.facts[index].Tensile; facts == nil || !slices.Contains(facts.Extras, l.id.Processor) {
		return
	}
	// The index names its files from its own folder.
	if name := l.first(l.prefix+stem+".co", stem+".co"); name != "" {
		l.code = append(l.code, name)
	} else {
		l.choice.Missing = append(l.choice.Missing, path.Join(path.Dir(index), stem+".co"))
	}
}

// addWhole handles an index that lists every kernel itself. The library then loads all code files that name the GPU.
func (l *codeList) addWhole(index string) {
	p := l.id.Processor
	assembly := "TensileLibrary_" + string(p)
	if l.files[index].size == 0 {
		l.choice.Missing = append(l.choice.Missing, index)
	}
	for _, name := range l.own {
		id, _, _, _ := filescan.TargetInName(name)
		if isCodeName(name) && !strings.Contains(name, "Experimental") && !strings.HasPrefix(path.Base(name), "Kernels.so-000-") &&
			(id.XNACK == target.Any || id.XNACK == l.id.XNACK) {
			l.code = append(l.code, name)
		}
	}
	if len(l.code) == 0 {
		// Some GPUs have only the shared kernels. The index says whether this is one.
		l.readAll([]string{index})
		l.noteDamage(l.choice, index)
		facts := l.facts[index].Tensile
		l.take(assembly, ".co", facts != nil && slices.Contains(facts.Tuned, p))
	}
	l.takeShared(len(l.code) == 0)
}
