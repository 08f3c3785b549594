package parallel

import (
	"context"
	"errors"
	"testing"
)

func TestTheFirstErrorStopsTheProducerAndTheOtherJobs(t *testing.T) {
	failure := errors.New("failure")
	err := Run(t.Context(), 2, func(start StartFunc) error {
		err := start(func(context.Context) error { return failure })
		for err == nil {
			err = start(func(ctx context.Context) error {
				<-ctx.Done()
				return ctx.Err()
			})
		}
		return err
	})
	if !errors.Is(err, failure) {
		t.Errorf("got %v, want the job's error", err)
	}
}

func TestForVisitsEachIndexUpToTheFirstError(t *testing.T) {
	const count, firstBad = 1000, 600
	errFirst, errLater := errors.New("first"), errors.New("later")
	visits := make([]int, count)
	err := For(t.Context(), count, func(i int) error {
		visits[i]++
		switch {
		case i == firstBad:
			return errFirst
		case i > firstBad:
			return errLater
		}
		return nil
	})
	if !errors.Is(err, errFirst) {
		t.Errorf("the error is %v", err)
	}
	for i, n := range visits[:firstBad+1] {
		if n != 1 {
			t.Fatalf("index %d was visited %d times", i, n)
		}
	}
}
