package image

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/base/debian"
	"github.com/netdrill/netdrill/internal/provider/docker"
)

// artifact is one step of a build, and the folder in the cache that holds its result.
type artifact struct {
	cache.Entry
	task     string        // for the user: "build etcd"
	estimate time.Duration // on two cores, with nothing in Go's build cache
	inputs   []*artifact
	needs    debian.Needs // of the host
	build    func(ctx context.Context, dir string) error
}

// inEngine marks a step whose real result is an image in the engine. Its cache entry is only a receipt, and is void
// once that image has been removed.
func inEngine(ctx context.Context, image string, step *artifact) *artifact {
	if !docker.HasImage(ctx, image) {
		_ = os.Remove(step.Dir) // there may be none
	}
	return step
}

// make builds whichever of the goals are missing or damaged, inputs first. Each finished step is kept, so a build resumes.
func (b Builder) make(ctx context.Context, goals ...*artifact) error {
	steps := plan(nil, goals)
	var remaining time.Duration
	for _, step := range steps {
		remaining += step.estimate
		// Before the long steps, so that a missing tool is reported at once.
		if err := debian.ThisHost().Provide(ctx, b.Log, step.needs); err != nil {
			return err
		}
	}
	for i, step := range steps {
		if len(steps) > 1 {
			b.Log.Printf("images: step %d of %d, about %s to go on two cores", i+1, len(steps), roughly(remaining))
		}
		if step.Exists() && !step.Intact() { // another run may have built it by now
			b.Log.Printf("%s is damaged, so it is made again", step.Dir)
		}
		err := step.Fill(ctx, func(dir string) error {
			return b.Log.Step(step.task, func() error { return step.build(ctx, dir) })
		})
		if err != nil {
			return err
		}
		remaining -= step.estimate
	}
	return nil
}

// plan appends to steps those that the goals still need, each after its inputs.
func plan(steps, goals []*artifact) []*artifact {
	for _, goal := range goals {
		planned := slices.ContainsFunc(steps, func(step *artifact) bool { return step.Dir == goal.Dir })
		if !planned && !goal.Intact() {
			steps = append(plan(steps, goal.inputs), goal)
		}
	}
	return steps
}

func roughly(d time.Duration) string {
	if d < 2*time.Minute {
		return fmt.Sprintf("%.0f s", d.Seconds())
	}
	return fmt.Sprintf("%.0f min", d.Minutes())
}

// keys returns what identifies the inputs, for the key of what is made from them.
func keys(inputs []*artifact) []string {
	found := make([]string, len(inputs))
	for i, input := range inputs {
		found[i] = input.Key
	}
	return found
}
