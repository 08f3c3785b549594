// Package report computes the answer of each gfxkit command. It stands between the command line
// (package cli), which only parses flags, and the packages under internal/output, which only print.
// It knows nothing of terminals or of cobra.
//
// Each command has a file here, with up to three things:
//
//   - a request, which is the command's flags after parsing;
//   - a function that answers it, which is a method of [Runner] if the command reads anything;
//   - the model that it returns, such as [Check] or [Plan].
//
// A model's JSON encoding is the command's promised output (docs/json.md), and its Outcome method
// gives the exit status. Where the text and the HTML page show the same thing, the grouping,
// the order, the [Tone] and the words come from the model, so that the two cannot disagree.
//
// Three subpackages hold the larger computations: listing adds up code by target, kernels makes and
// compares tables of kernels, and scheduler makes labels and rules for Kubernetes and Slurm.
package report

// Schema is the version of every JSON object that a command prints.
const Schema = 1
