package scan

import (
	"fmt"
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/inventory"
)

// RoleRule gives a role to the parts whose path matches a pattern.
type RoleRule struct {
	// Pattern has the syntax of [path.Match], and can match any run of whole elements of a path.
	// "librccl*" matches a file, "tests" all that is below a directory of that name,
	// and "hipblaslt/library" a kernel directory.
	Pattern string
	Role    inventory.Role
}

// ParseRoleRule reads a rule written as PATTERN=ROLE, such as "librccl*=optional".
func ParseRoleRule(text string) (RoleRule, error) {
	equals := strings.LastIndexByte(text, '=')
	if equals <= 0 {
		return RoleRule{}, fmt.Errorf("%q is not PATTERN=ROLE, such as 'librccl*=optional'", text)
	}
	rule := RoleRule{
		Pattern: strings.TrimSpace(text[:equals]),
		Role:    inventory.Role(strings.ToLower(strings.TrimSpace(text[equals+1:]))),
	}
	return rule, rule.validate()
}

func (r RoleRule) validate() error {
	switch r.Role {
	case inventory.Required, inventory.Optional, inventory.Alternative, inventory.Ignored:
	default:
		return fmt.Errorf("%q is not a role; the roles are required, optional, alternative and ignored", r.Role)
	}
	if _, err := path.Match(r.Pattern, ""); err != nil || strings.Trim(r.Pattern, "/") == "" {
		return fmt.Errorf("%q is not a pattern such as 'librccl*' or 'lib/tests'", r.Pattern)
	}
	return nil
}
