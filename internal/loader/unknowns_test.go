package loader

import (
	"slices"
	"testing"
)

// A question that is asked only after a "yes" must be tried both ways there, and not at all after a "no".
func TestEveryCombinationOfAnswersIsTriedOnce(t *testing.T) {
	first, second := Question{Topic: LoadsLibrary, Path: "a"}, Question{Topic: LoadsLibrary, Path: "b"}
	var got []string
	for assumed := (assumptions{}); assumed != nil; assumed = assumed.next() {
		switch {
		case !assumed.assume(first):
			got = append(got, "no")
		case assumed.assume(second):
			got = append(got, "yes yes")
		case assumed.assume(first): // asking again gives the same answer
			got = append(got, "yes no")
		}
	}
	if want := []string{"yes yes", "yes no", "no"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
