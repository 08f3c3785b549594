package device

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/pdsh"
	"github.com/gfxkit/gfxkit/internal/format/textfile"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// FleetError is the error of [Read] and [Load] for the output of several hosts, as pdsh and clush print it.
// It holds what [LoadFleet] returns for that text, which may have come from a pipe that cannot be read again.
type FleetError struct {
	// Machines are named after their hosts. Each has an AMD GPU.
	Machines []Machine
	// Failures has the hosts that did not answer, whose output cannot be read, or that have no AMD GPU.
	Failures []*LoadError
}

func (e *FleetError) Error() string {
	var names []string
	for i := range e.Machines {
		names = append(names, e.Machines[i].Name)
	}
	for _, failure := range e.Failures {
		if failure.Host != "" {
			names = append(names, failure.Host)
		}
	}
	return fmt.Sprintf("this is the output of a fleet (%s), and one machine is needed; give the output of one host",
		english.List(names, maxNamed))
}

// setPath records the file that the hosts were read from.
func (e *FleetError) setPath(path string) {
	for i := range e.Machines {
		e.Machines[i].setPath(path)
	}
	for _, failure := range e.Failures {
		failure.Path = path
	}
}

// startsWithHosts reports whether the start of an input is the output of a parallel shell.
func startsWithHosts(start []byte) bool {
	text, err := textfile.Decode(start)
	if err != nil {
		return false
	}
	hosts, _ := pdsh.Split(string(text)) // the whole text gives the same error
	return len(hosts) > 0
}

// parseHosts returns the machine of a single host. For several, the error is a [*FleetError].
func parseHosts(hosts []pdsh.Host) (Machine, error) {
	type result struct {
		machine Machine
		err     error
	}
	fleet := &FleetError{}
	parsed := map[string]result{} // by text: identical hosts print the same
	for _, host := range hosts {
		r, found := parsed[host.Text]
		if host.Err != nil {
			r = result{err: host.Err}
		} else if !found {
			r.machine, r.err = parseHost(host)
			parsed[host.Text] = r
		}
		m, err := r.machine, r.err
		m.Name, m.Warnings = host.Name, slices.Clone(m.Warnings)
		for i := range m.Warnings {
			m.Warnings[i].Host = host.Name
		}
		if len(hosts) == 1 && err != nil {
			return Machine{}, errors.New(hostPrefix(host.Name) + err.Error())
		} else if len(hosts) == 1 {
			return m, nil
		}
		if err == nil {
			err = m.RequireGPU()
		}
		if err != nil {
			fleet.Failures = append(fleet.Failures, &LoadError{Host: host.Name, Err: err})
		} else {
			fleet.Machines = append(fleet.Machines, m)
		}
	}
	return Machine{}, fleet
}

func parseHost(host pdsh.Host) (Machine, error) {
	text := []byte(host.Text)
	m, err := parseOneMachine(text)
	if errors.Is(err, errUnrecognized) && len(bytes.TrimSpace(text)) > 0 { // it is probably an error message
		return Machine{}, fmt.Errorf("its output describes no GPU, and ends with %.200q", host.LastLine())
	}
	return m, err
}

// hostPrefix starts a message about a host, if there is one.
func hostPrefix(host string) string {
	if host == "" {
		return ""
	}
	return "host " + host + ": "
}
