package main

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/netdrill/netdrill/framework/profile"
)

// fault is an item of selftest/faults.yaml.
type fault struct {
	expectation `yaml:",inline"`

	Name string `yaml:"fault"`
}

func (f fault) String() string { return f.Name }

const (
	// anyNode, as a fault's place, leaves the node to the seed.
	anyNode = "any"
	// movable is how such a fault's profile names its node, so that it also runs as it stands.
	movable = "nodes: [worker]"
)

func plantFaults(ctx context.Context, o options) (results []result, err error) {
	faults, err := load[fault](filepath.Join(dataDir, "faults.yaml"), o.focus)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "netdrill-selftest-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	for _, f := range faults {
		placed, file, err := f.place(filepath.Join(dataDir, "faults", f.Name+".yaml"), dir, o.seed)
		if err != nil {
			return nil, err
		}
		r := placed.plant(ctx, file, o)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		fmt.Printf("selftest: %s: %s\n", r.name, r.label())
		results = append(results, r)
	}
	return results, nil
}

// place gives a fault its node, and returns a profile that plants it there. The choice does not depend on the focus.
func (f fault) place(file, dir string, seed int64) (fault, string, error) {
	if f.Where != anyNode {
		return f, file, nil
	}
	p, err := profile.Load(file)
	if err != nil {
		return f, "", err
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return f, "", err
	}
	if !strings.Contains(string(text), movable) {
		return f, "", fmt.Errorf("%s must say %q for its fault to be moved", file, movable)
	}
	name := fnv.New64()
	fmt.Fprint(name, f.Name)
	nodes := p.Nodes.Names()
	f.Where = nodes[rand.New(rand.NewPCG(uint64(seed), name.Sum64())).IntN(len(nodes))]
	moved := filepath.Join(dir, filepath.Base(file))
	return f, moved, os.WriteFile(moved, []byte(strings.ReplaceAll(string(text), movable, "nodes: ["+f.Where+"]")), 0o644)
}

func (f fault) plant(ctx context.Context, file string, o options) result {
	r := result{name: f.Name, scenario: f.Scenario, where: f.Where}
	if len(f.Diagnoses) > 0 {
		r.grade = &grade{}
	}
	run, err := play(ctx, o.artifacts, runOf(f.Scenario), "--profile", file, "--seed", strconv.FormatInt(o.seed, 10))
	if err != nil {
		r.miss = err.Error()
		return r
	}
	scenario, _ := run.Scenario(f.Scenario) // a scenario that is missing has no verdict
	r.miss = f.miss(scenario)
	if !run.Gate().Blocks() {
		r.miss = "the run passed, with a scenario that is " + string(scenario.Verdict)
	}
	if r.grade != nil {
		*r.grade = f.grade(scenario.Diagnoses)
	}
	return r
}
