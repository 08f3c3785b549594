package inventory

// Application is a program whose own rules for GPUs are known.
type Application struct { // HOOK(apps)
	Name string
}
