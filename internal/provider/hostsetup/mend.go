package hostsetup

import (
	"context"
	"fmt"
	"slices"

	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/base/debian"
	"github.com/netdrill/netdrill/internal/base/progress"
	"github.com/netdrill/netdrill/internal/provider/image"
)

// remedy is a fix that needs no more than access to the engine. It lasts until the engine's machine restarts.
type remedy struct {
	task      string // for the user
	agentArgs []string
}

// Prepare is Examine, but first loads the modules and raises the limits that the profile lacks, unless the user forbids it.
func Prepare(ctx context.Context, images image.Builder, p profile.Profile) Report {
	found := Examine(ctx, images, p)
	if debian.ThisHost().NoInstall {
		return found
	}
	apply := func(r remedy) error {
		_, err := runAgent(ctx, found.agent, []string{"--pid", "host"}, r.agentArgs...)
		return err
	}
	return found.mend(images.Log, apply, func() Report { return Examine(ctx, images, p) })
}

// mend applies each remedy that is called for, and returns what is found afterwards. It changes nothing on a machine
// that could not run the cluster anyway.
func (r Report) mend(log *progress.Log, apply func(remedy) error, examine func() Report) Report {
	if slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Status == Broken && c.remedy == nil }) {
		return r
	}
	tried := map[string]error{}
	for _, check := range r.Checks {
		if check.Status != OK && check.remedy != nil {
			task := fmt.Sprintf("%s until the next reboot (%s=1 forbids this)", check.remedy.task, debian.NoInstallVariable)
			tried[check.Name] = log.Step(task, func() error { return apply(*check.remedy) })
		}
	}
	if len(tried) == 0 {
		return r
	}
	after := examine()
	for i, check := range after.Checks {
		if err := tried[check.Name]; err != nil && check.Status != OK {
			after.Checks[i].Found = fmt.Sprintf("%s; could not %v", check.Found, err)
		}
	}
	return after
}
