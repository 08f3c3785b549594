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
