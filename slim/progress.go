package slim

import "sync/atomic"

// Progress says how far a run has come.
type Progress struct {
	Stage Stage
	// Done and Total count the bytes of the stage. Total is 0 while it is not known.
	Done, Total int64
}

// Stage is one step of a run. Later releases can add stages.
type Stage string

// The stages, in their order. Checking comes again after planning.
const (
	Checking Stage = "checking"
	Planning Stage = "planning"
	Writing  Stage = "writing"
)

// startStage reports the start of a stage, and returns the function that adds to what is done.
func (j *job) startStage(stage Stage, total int64) (advance func(size int64)) {
	if j.Progress == nil {
		return func(int64) {}
	}
	j.Progress(Progress{Stage: stage, Total: total})
	var done atomic.Int64
	return func(size int64) { j.Progress(Progress{Stage: stage, Done: min(done.Add(size), total), Total: total}) }
}
