// Package pdsh takes apart the output of a parallel shell, pdsh or ClusterShell's clush, into what each host printed.
// The hosts are taken to have described their GPUs: that is how their names are told from other words before a colon.
package pdsh

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/hostlist"
)

// Host is what one host printed under a parallel shell.
type Host struct {
	// Name is "" if Err is about no single host.
	Name string
	Text string
	// Err is set if the shell reports that the command failed there. Text may then be incomplete.
	Err error
}

var errTooManyHosts = errors.New("this output names too many hosts; split it into several files")

// Split takes apart the output of pdsh or clush: lines that start with "host: ", in any order, or the sections
// into which dshbak, clubak and "clush -b" gather them. It returns the hosts in the order of their names, and
// none for any other text.
func Split(text string) ([]Host, error) {
	t := sortByLabel(text)
	if !t.isFromHosts() {
		return nil, nil
	}
	var hosts []Host
	for _, failure := range t.failures {
		hosts = append(hosts, Host{Err: errors.New(failure)})
	}
	if t.weighPreamble() == wholeReport {
		hosts = append(hosts, Host{Err: errors.New("the text before the first host describes a machine, " +
			"and is not read; put it in a file of its own")})
	}

	const maxMentions = 4 << 20 // "clush -bL" names the hosts again on each line
	blocksOf, mentions := map[string][]int{}, 0
	for i, b := range t.blocks {
		if b.isProse() {
			continue
		}
		names, err := hostlist.Expand(b.label)
		if err != nil {
			hosts = append(hosts, Host{Err: fmt.Errorf("%.60q is %w", b.label, err)})
		}
		mentions += len(names)
		if mentions > maxMentions {
			return nil, errTooManyHosts
		}
		for _, name := range names {
			blocksOf[name] = append(blocksOf[name], i)
		}
	}

	const maxBytes = 512 << 20
	shared, size := map[string]Host{}, 0 // hosts that were gathered share their text
	for _, name := range slices.SortedFunc(maps.Keys(blocksOf), hostlist.Compare) {
		key := fmt.Sprint(blocksOf[name])
		host, found := shared[key]
		if !found {
			host = t.hostOf(blocksOf[name])
			shared[key] = host
			size += len(host.Text)
			if size > maxBytes {
				return nil, errTooManyHosts
			}
		}
		host.Name = name
		hosts = append(hosts, host)
	}
	return hosts, nil
}

// hostOf returns a host that has the blocks at some indexes.
func (t *labelledText) hostOf(indexes []int) Host {
	var lines []numberedLine
	failure := ""
	for _, i := range indexes {
		lines = append(lines, t.blocks[i].lines...)
		if failure == "" {
			failure = t.blocks[i].failure
		}
	}
	host := Host{Text: joinLines(lines)}
	if failure == "" {
		return host
	}
	// The last line is usually the cause, from ssh or the shell.
	if last := host.LastLine(); last != "" {
		failure += fmt.Sprintf(", after %.200q", last)
	}
	host.Err = errors.New(failure)
	return host
}

// LastLine returns the last line of the text that is not blank.
func (h Host) LastLine() string {
	text := strings.TrimSpace(h.Text)
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}
