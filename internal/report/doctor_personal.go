package report

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/linuxsys"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/environ"
	"github.com/gfxkit/gfxkit/internal/util/redact"
)

// Personal returns what removes this machine's user and host names from a report.
func (r *Runner) Personal() *redact.Personal {
	env := environ.Map(r.Scan.Environ)
	system := linuxsys.System{Root: os.DirFS("/")}
	account, _ := system.User(strconv.Itoa(os.Geteuid())) // the variables may be unset, or another user's
	host, _ := os.Hostname()                              // without one there is nothing to hide
	id := redact.Identity{
		Users: append(system.People(), account.Name, env["USER"], env["LOGNAME"], env["USERNAME"], env["SUDO_USER"]),
		Hosts: []string{host, env["HOSTNAME"], env["HOST"], env["COMPUTERNAME"]},
	}
	for _, home := range []string{env["HOME"], env["USERPROFILE"], account.Home} {
		if home == "" {
			continue
		}
		id.Homes = append(id.Homes, home)
		if resolved, err := filepath.EvalSymlinks(home); err == nil && resolved != home {
			id.Homes = append(id.Homes, resolved)
		}
	}
	for _, home := range id.Homes {
		id.Users = append(id.Users, strings.Trim(filepath.Base(home), `/\.`))
	}
	for _, library := range rocm.Libraries() {
		id.Public = append(id.Public, library.Name)
	}
	return redact.NewPersonal(id)
}
