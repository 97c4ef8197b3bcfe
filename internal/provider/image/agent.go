package image

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/netdrill/netdrill"
	"github.com/netdrill/netdrill/fixtures"
)

// Agent is netdrill's backend and client, as an image and as a static Linux program.
type Agent struct {
	Archive
	Program string
}

// ownProgram is one whose source this program embeds.
type ownProgram struct {
	// pkg ends in the program's name.
	pkg      string
	estimate time.Duration
	// source goes into the module at root.
	source fs.FS
	root   string
}

var (
	agentProgram      = ownProgram{pkg: "./fixtures/agent", estimate: 20 * time.Second, source: fixtures.AgentSource(), root: "fixtures"}
	controllerProgram = ownProgram{pkg: "./cmd/netdrill-controller", estimate: 3 * time.Minute, source: netdrill.ControllerSource()}
)

func (p ownProgram) name() string { return path.Base(p.pkg) }

// carriedAs returns the name under which a release has the program.
func (p ownProgram) carriedAs(architecture string) string { return path.Join(architecture, p.name()) }

// module returns the files of a module that holds the program. Its source may bring a go.mod of its own.
func (p ownProgram) module() map[string]string {
	module := map[string]string{"go.mod": "module github.com/netdrill/netdrill\n\ngo 1.26.0\n"}
	err := fs.WalkDir(p.source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(p.source, name)
		module[path.Join(p.root, name)] = string(text)
		return err
	})
	if err != nil {
		panic(err) // embedded files can always be read
	}
	return module
}

func (p ownProgram) compile(ctx context.Context, architecture, dir string) error {
	return inModule(dir, p.module(), func(source string) error {
		return goBuild(ctx, source, dir, program{packages: []string{p.pkg}, architecture: architecture})
	})
}

// own is a folder with one of netdrill's programs, which is compiled unless this program carries it.
func (b Builder) own(p ownProgram, architecture string) *artifact {
	return &artifact{
		Entry: b.Store.Entry(p.name(), fmt.Sprint(p.module()), architecture), estimate: p.estimate,
		task: fmt.Sprintf("build the %s for %s", strings.TrimPrefix(p.name(), "netdrill-"), architecture),
		build: func(ctx context.Context, dir string) error {
			if carried := prebuilt(p.carriedAs(architecture)); carried != nil {
				return os.WriteFile(filepath.Join(dir, p.name()), carried, 0o755)
			}
			return p.compile(ctx, architecture, dir)
		},
	}
}

// Agent makes the image that runs use, which has only the agent.
func (b Builder) Agent(ctx context.Context) (Agent, error) {
	compiled := b.own(agentProgram, runtime.GOARCH)
	agent := Agent{Program: compiled.File(agentProgram.name())}
	var assembled *artifact
	agent.Archive, assembled = b.assemble("agent", container{programs: map[string]string{"/agent": agent.Program}, entrypoint: []string{"/agent"}}, compiled)
	return agent, b.make(ctx, compiled, assembled)
}
