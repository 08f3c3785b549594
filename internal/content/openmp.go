package content

// searchOpenMP finds images that have no section of their own.
func (p *parser) searchOpenMP(linkedImage, bool) error { return nil }
