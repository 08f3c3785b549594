// Package wording carries shell commands beside the sentence that quotes them, so that a report can set them apart
// without searching the sentence.
package wording

// Commands says which commands a sentence has, and how to show them.
type Commands struct {
	// Listed are those that get lines of their own, because they are long or several.
	Listed []string
	// Rest is the sentence without Listed. It is "" if there are none.
	Rest string
	// Quoted are those that stay in the sentence, and that no exported field has.
	Quoted []string
}

// Prepend puts a prefix before a sentence, which is the one that has these commands.
func (c *Commands) Prepend(prefix string, sentence *string) {
	*sentence = prefix + *sentence
	if c.Rest != "" {
		c.Rest = prefix + c.Rest
	}
}

// Carrier holds the [Commands] of a public type. Embedded under an unexported alias, it adds nothing to that
// type's API or JSON.
type Carrier struct{ commands Commands }

func (c *Carrier) carried() *Commands { return &c.commands }

// Of returns the commands of a value that embeds a [Carrier], to read or to set.
func Of(value interface{ carried() *Commands }) *Commands { return value.carried() }
