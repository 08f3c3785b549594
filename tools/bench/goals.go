package main

import (
	"fmt"
	"time"
)

// goal judges a gfxkit command of a trial.
type goal func(t *trial, c *command) outcome

// outcome holds a measured value against its limit. A value of 0 was not measured.
type outcome struct {
	claim        string
	value, limit float64
	atLeast      bool
}

func (o outcome) String() string {
	switch {
	case o.value == 0:
		return o.claim + ": not judged"
	case o.value == o.limit || o.value > o.limit == o.atLeast:
		return o.claim + ": met"
	}
	return o.claim + ": **missed**"
}

func ratio(a, b time.Duration) float64 {
	if b == 0 {
		return 0
	}
	return float64(a) / float64(b)
}

func (t *trial) fastestPeer() (fastest time.Duration) {
	for _, peer := range t.peers {
		if took := peer.median(); fastest == 0 || took < fastest {
			fastest = took
		}
	}
	return fastest
}

func faster(times float64) goal {
	return func(t *trial, c *command) outcome {
		return outcome{fmt.Sprintf("%g× faster", times), ratio(t.fastestPeer(), c.median()), times, true}
	}
}

func under(megabytes float64) goal {
	return func(_ *trial, c *command) outcome {
		return outcome{fmt.Sprintf("under %g MB", megabytes), c.peakMB(), megabytes, false}
	}
}

func (c *command) peakMB() float64 { return float64(c.peakKB) * 1024 / 1e6 }

// within holds a command to the time that limit gives.
func within(claim string, limit func(*trial) time.Duration) goal {
	return func(t *trial, c *command) outcome {
		return outcome{"within " + claim, ratio(c.median(), limit(t)), 1, false}
	}
}

func withinTwicePeer() goal {
	return within("2× the peer", func(t *trial) time.Duration { return 2 * t.fastestPeer() })
}

func withinTwiceFloor() goal {
	return within("2× the floor", func(t *trial) time.Duration { return 2 * t.floor.median() })
}

// proportional compares with a base run on a tenth of the input, and allows a fifth for noise.
func proportional() []goal {
	const limit = 12
	return []goal{
		within("12× the time of a tenth", func(t *trial) time.Duration { return limit * t.base.median() }),
		func(t *trial, c *command) outcome {
			return outcome{"within 12× its memory", c.peakMB() / t.base.peakMB(), limit, false}
		},
	}
}
